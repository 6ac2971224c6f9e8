/// \file
/// The constants of the vector math functions, as utils/math_tables.py prints
/// them. A polynomial P starts with its constant term.

#ifndef LANEWISE_LOWER_MATH_MATHTABLES_H
#define LANEWISE_LOWER_MATH_MATHTABLES_H

#include "lower/math/MathBuilder.h"

#include <array>

namespace lanewise::lower::math::tables {

/// ln(2). The first part times an exponent is exact.
inline constexpr Table Ln2 = {
    .Single = {0x1.62ep-1, 0x1.0bfbe8p-15},
    .Double = {0x1.62e42fefap-1, 0x1.cf79abc9e3b3ap-40}};

/// ln(10).
inline constexpr Table Ln10 = {
    .Single = {0x1.26bb1cp+1, -0x1.12aabap-25},
    .Double = {0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}};

/// e^x = 1 + x + x^2 P(x), for |x| <= ln(2) / 2. Errors: 2^-25.8, 2^-55.6.
inline constexpr Table Exp = {
    .Single = {0x1.fffffep-2, 0x1.555498p-3, 0x1.5556e8p-5, 0x1.123bdap-7,
               0x1.6bbf5ep-10},
    .Double = {0x1.0000000000005p-1, 0x1.555555555554bp-3, 0x1.55555555521fep-5,
               0x1.1111111115997p-7, 0x1.6c16c17eed9d1p-10,
               0x1.a01a0183e3f19p-13, 0x1.a019a7530562fp-16,
               0x1.71de6c48ba009p-19, 0x1.28a1f68b20ba4p-22,
               0x1.ae9187adeca78p-26}};

/// 2^(k/n), for each k below n.
inline constexpr Table ExpSteps = {
    .Single = {0x1p+0, 0x1.172b84p+0, 0x1.306fep+0, 0x1.4bfdaep+0,
               0x1.6a09e6p+0, 0x1.8ace54p+0, 0x1.ae89fap+0, 0x1.d5818ep+0},
    .Double = {0x1p+0, 0x1.0b5586cf9890fp+0, 0x1.172b83c7d517bp+0,
               0x1.2387a6e756238p+0, 0x1.306fe0a31b715p+0, 0x1.3dea64c123422p+0,
               0x1.4bfdad5362a27p+0, 0x1.5ab07dd485429p+0, 0x1.6a09e667f3bcdp+0,
               0x1.7a11473eb0187p+0, 0x1.8ace5422aa0dbp+0, 0x1.9c49182a3f09p+0,
               0x1.ae89f995ad3adp+0, 0x1.c199bdd85529cp+0, 0x1.d5818dcfba487p+0,
               0x1.ea4afa2a490dap+0}};

/// e^x = 1 + x P(x), within half such a step. Errors: 2^-25.2, 2^-57.0.
inline constexpr Table ExpNearStep = {
    .Single = {0x1p+0, 0x1.00087cp-1, 0x1.5556b4p-3},
    .Double = {0x1.000000000000ap+0, 0x1.fffffffffffc1p-2, 0x1.5555555405608p-3,
               0x1.555555581a566p-5, 0x1.11126f3748b98p-7,
               0x1.6c15a04d50ef4p-10}};

/// 1 / ln(10).
inline constexpr Table Log10E = {
    .Single = {0x1.bcb7b2p-2, -0x1.5b235ep-27},
    .Double = {0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}};

/// 1 / 12.
inline constexpr Table Twelfth = {
    .Single = {0x1.555556p-4, -0x1.555556p-29},
    .Double = {0x1.5555555555555p-4, 0x1.5555555555555p-58}};

/// ln(1 + x) = x + x^2 P(x), for 1 + x within a factor of sqrt(2) of 1. Error:
/// 2^-25.0.
inline constexpr Table Log = {
    .Single = {-0x1.fffffap-2, 0x1.5556f2p-2, -0x1.0004acp-2, 0x1.98d31p-3,
               -0x1.535ad6p-3, 0x1.3180fcp-3, -0x1.251252p-3, 0x1.65fa72p-4},
    .Double = {}};

/// ln((2 + x) / (2 - x)) = x + x^3 / 12 + x^5 P(x^2), for the same range of the
/// ratio. Errors: 2^-36.8, 2^-66.3.
inline constexpr Table LogRatio = {
    .Single = {0x1.999ap-7, 0x1.24527cp-9, 0x1.dfa252p-12},
    .Double = {0x1.9999999999b31p-7, 0x1.2492492457b69p-9,
               0x1.c71c722d94743p-12, 0x1.745ce9d2ca56p-14,
               0x1.3b1eef296c9ap-16, 0x1.0f7f9dfb62021p-18,
               0x1.0e458432a70c4p-20}};

/// About 1 / x, at the index round(16 x) mod 16.
inline constexpr Table LogInverses = {
    .Single = {0x1p+0, 0x1.e1e1e2p-1, 0x1.c71c72p-1, 0x1.af286cp-1,
               0x1.99999ap-1, 0x1.8618fep-1, 0x1.745d18p-1, 0x1.6b1e46p-1,
               0x1.670c14p+0, 0x1.670c14p+0, 0x1.670c14p+0, 0x1.670c14p+0,
               0x1.555556p+0, 0x1.3b13bp+0, 0x1.24929ap+0, 0x1.111112p+0},
    .Double = {0x1p+0, 0x1.e1e1e1e1e1e1ep-1, 0x1.c71c71c71c6ccp-1,
               0x1.af286bca1aed8p-1, 0x1.99999999999eap-1, 0x1.8618618618618p-1,
               0x1.745d1745d1796p-1, 0x1.6b1edd80e8659p-1, 0x1.670bd939169ffp+0,
               0x1.670bd939169ffp+0, 0x1.670bd939169ffp+0, 0x1.670bd939169ffp+0,
               0x1.555555555552dp+0, 0x1.3b13b13b13b13p+0, 0x1.2492492492492p+0,
               0x1.1111111111111p+0}};

/// Minus the logarithms of those.
inline constexpr Table LogSteps = {
    .Single = {0x0p+0, 0x1.f0a30ap-5, 0x1.e27074p-4, 0x1.5ff306p-3,
               0x1.c8ff7ap-3, 0x1.16743p-2, 0x1.4618bap-2, 0x1.5fd7a6p-2,
               -0x1.5a651ep-2, -0x1.5a651ep-2, -0x1.5a651ep-2, -0x1.5a651ep-2,
               -0x1.269624p-2, -0x1.a93eccp-3, -0x1.117b1ep-3, -0x1.08599ap-4},
    .Double = {0x0p+0, 0x1.f0a30c01162a8p-5, 0x1.e27076e2af5bap-4,
               0x1.5ff3070a79552p-3, 0x1.c8ff7c79a989p-3, 0x1.1675cababa60fp-2,
               0x1.4618bc21c5de6p-2, 0x1.5fd5fabe6408ap-2,
               -0x1.5a64765e8ffedp-2, -0x1.5a64765e8ffedp-2,
               -0x1.5a64765e8ffedp-2, -0x1.5a64765e8ffedp-2,
               -0x1.269621134db19p-2, -0x1.a93ed3c8ad9dfp-3,
               -0x1.1178e8227e47ap-3, -0x1.08598b59e3a06p-4}};

/// ln(1 + x) = x + x^2 P(x), within half such a step. Errors: 2^-24.4, 2^-58.7.
inline constexpr Table LogNearStep = {
    .Single = {-0x1.fffffep-2, 0x1.55879p-2, -0x1.00341cp-2},
    .Double = {-0x1p-1, 0x1.555555555526bp-2, -0x1.ffffffffff6bp-3,
               0x1.999999a2455f7p-3, -0x1.555555605afd2p-3,
               0x1.2492091ddc0c1p-3, -0x1.ffff737c616c4p-4,
               0x1.c890b2e2089cdp-4, -0x1.9b0a08432ee0ep-4}};

/// pi / 2.
inline constexpr Table HalfPi = {
    .Single = {0x1.921fb6p+0, -0x1.777a5cp-25},
    .Double = {0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54}};

/// pi / 2, in positive parts.
inline constexpr Table HalfPiParts = {
    .Single = {0x1.921fb4p+0, 0x1.4442dp-24, 0x1.846988p-48},
    .Double = {0x1.921fb54442d18p+0, 0x1.1a62633145c06p-54,
               0x1.c1cd129024e08p-107}};

/// Likewise as doubles, whose products with 20 bits are exact but for the last.
inline constexpr Table HalfPiShortParts = {
    .Single = {0x1.921fb544p+0, 0x1.0b4611a626331p-34},
    .Double = {0x1.921fb544p+0, 0x1.0b4611a6p-34, 0x1.3198a2ep-69,
               0x1.b839a252049c1p-104}};

/// sin(x) = x + x^3 P(x^2), for x^2 <= 0.63. Errors: 2^-27.8, 2^-57.7.
inline constexpr Table Sin = {
    .Single = {-0x1.555544p-3, 0x1.1106c6p-7, -0x1.991c28p-13},
    .Double = {-0x1.5555555555547p-3, 0x1.111111110f565p-7,
               -0x1.a01a019baaeecp-13, 0x1.71de351c3cb64p-19,
               -0x1.ae5e1d2104a6cp-26, 0x1.5d7d7689d06edp-33}};

/// cos(x) = 1 + x^2 P(x^2), for x^2 <= 0.63. Errors: 2^-24.5, 2^-53.6.
inline constexpr Table Cos = {
    .Single = {-0x1.ffffaep-2, 0x1.553d9p-5, -0x1.642492p-10},
    .Double = {-0x1.fffffffffff88p-2, 0x1.555555554e557p-5,
               -0x1.6c16c1635365p-10, 0x1.a019f77c2961fp-16,
               -0x1.27df0699f87cdp-22, 0x1.1b790d2f22e1cp-29}};

/// tan(x) = x + x^3 P(x^2), for x^2 <= 0.63. Errors: 2^-29.2, 2^-55.7.
inline constexpr Table Tan = {
    .Single = {0x1.555562p-2, 0x1.110d0ep-3, 0x1.baf42p-5, 0x1.5ba8e2p-6,
               0x1.689972p-7, -0x1.12f3f2p-13, 0x1.261f76p-8},
    .Double = {0x1.55555555554c9p-2, 0x1.111111111ae55p-3, 0x1.ba1ba1b268f74p-5,
               0x1.664f4a07cf0dfp-6, 0x1.226e07f5b15fdp-7, 0x1.d6daa71fc7c86p-9,
               0x1.7d49e76104328p-10, 0x1.388c16ab333d6p-11,
               0x1.cbcb14e3ae6bcp-13, 0x1.2bbe392acc573p-13,
               -0x1.287b8cd880887p-15, 0x1.99776c3d2181fp-14,
               -0x1.9d31a704d624ap-15, 0x1.6f9338f6d6303p-16}};

/// asin(x) = x + x^3 P(x^2), for x^2 <= 0.25. Errors: 2^-27.6, 2^-55.9.
inline constexpr Table Asin = {
    .Single = {0x1.5555c8p-3, 0x1.330204p-4, 0x1.747bb8p-5, 0x1.8c3e52p-6,
               0x1.595c5cp-5},
    .Double = {0x1.555555555539p-3, 0x1.333333336e81ep-4, 0x1.6db6db42794d6p-5,
               0x1.f1c72c396704ep-6, 0x1.6e89f434342ecp-6, 0x1.1c6be26fed75p-6,
               0x1.c6fdb0b2a9bf5p-7, 0x1.8ec37425207ep-7, 0x1.abcb15bb19e98p-8,
               0x1.3ff7bc5408e27p-6, -0x1.09d82fe9a0448p-6,
               0x1.056f3667fcee3p-5}};

/// atan(x) = x + x^3 P(x^2), for x^2 <= 1. Errors: 2^-25.2, 2^-55.6.
inline constexpr Table Atan = {
    .Single = {-0x1.5554dcp-2, 0x1.9978ecp-3, -0x1.230a94p-3, 0x1.b4deb4p-4,
               -0x1.3550f8p-4, 0x1.61ef2ap-5, -0x1.0c18bp-6, 0x1.7ea8ccp-9},
    .Double = {
        -0x1.5555555555526p-2,  0x1.99999999955b4p-3,  -0x1.249249237f56ep-3,
        0x1.c71c717fcef3ap-4,   -0x1.745d11ae66385p-4, 0x1.3b1366994333ap-4,
        -0x1.110e511ddc8fdp-4,  0x1.e1bba5ed0664bp-5,  -0x1.ae5e7043d5d7fp-5,
        0x1.82dace5b9c0f5p-5,   -0x1.59a3e520fbcd8p-5, 0x1.2c2e24c57b61ep-5,
        -0x1.e9f954372c721p-6,  0x1.683bde10e588ep-6,  -0x1.c78e068126c3cp-7,
        0x1.d7b6977b0bb37p-8,   -0x1.7a36ee0ba3902p-9, 0x1.b3f6fbb6df6f7p-11,
        -0x1.3f32fb28db8eap-13, 0x1.bbe84a7f123b6p-17}};

/// 2^1168 * 2 / pi, from the lowest word up.
inline constexpr std::array<uint64_t, 19> TwoOverPi = {
    0x5fb11f8d5d085603, 0x39f78a5292ea6bfb, 0xbac7ebe5f17b3d07,
    0x3f669e5fea2d7527, 0x7ecf27cb09b74f46, 0x118b5a0a6d1f6d36,
    0x97ffde05980fef2f, 0x5f8bbdf9283b1ff8, 0xd639835339f49c84,
    0x7026b45f7e413991, 0x35f52ebb4484e99c, 0xeb1cb129a73ee882,
    0x2eea09d1921cfe1d, 0x6e3a424dd2e00649, 0x63abdebbc561b724,
    0x95993c439041fe51, 0x57d1f534ddc0db62, 0x836e4e441529fc27,
    0x000000000000a2f9};

/// 2^62 * pi.
inline constexpr uint64_t FixedPi = 0xc90fdaa22168c235;

/// erf(x) = x + x P(x^2), for |x| <= 1. Errors: 2^-29.4, 2^-55.8.
inline constexpr Table Erf = {
    .Single = {0x1.06eba8p-3, -0x1.81274p-2, 0x1.ce2d5p-4, -0x1.b7fe9p-6,
               0x1.542e1p-8, -0x1.a50b12p-11, 0x1.4c344cp-14},
    .Double = {
        0x1.06eba8214db68p-3, -0x1.812746b03799cp-2, 0x1.ce2f21a03f78ap-4,
        -0x1.b82ce311a2f4fp-6, 0x1.565bccedd2e52p-8, -0x1.c02dae8994de3p-11,
        0x1.f9a29201415c2p-14, -0x1.f4c7e12943b09p-17, 0x1.b9682ac398bcbp-20,
        -0x1.5b7823b6e70a3p-23, 0x1.d34cc80257c8bp-27, -0x1.a0831d07cea3ap-31}};

/// erfc(x) = (1 + P((x - 3) / (x + 3))) / (1 + 2 x) / e^(x^2), from 0 until it
/// underflows. Errors: 2^-25.8, 2^-54.8.
inline constexpr Table Erfc = {
    .Single = {0x1.03148cp-2, -0x1.15c084p-3, -0x1.85a306p-5, 0x1.098346p-3,
               -0x1.e88004p-4, 0x1.17ce54p-4, -0x1.86604ep-6, 0x1.47ed74p-9,
               0x1.089f6ep-9, -0x1.6973f6p-11, -0x1.da6a7ep-13},
    .Double = {
        0x1.03148b5f9261dp-2,   -0x1.15c084bb9e8e4p-3,  -0x1.85a15c58aa5aep-5,
        0x1.098366a5b3ebp-3,    -0x1.e88b803a4a0ebp-4,  0x1.17ca28781502fp-4,
        -0x1.8574c40b68c0ep-6,  0x1.4b884dfd21d9ap-9,   0x1.ef1bdcf0491a7p-10,
        -0x1.98db478dab84ap-11, -0x1.b912496323292p-14, 0x1.065972a4e7c3ap-13,
        0x1.4c1785a1620b2p-18,  -0x1.5127512b9f661p-16, -0x1.8701b21d42f05p-21,
        0x1.d0ba2f9f4e0c8p-19,  0x1.7769f8e34f086p-22,  -0x1.43c5785bc1e0bp-21,
        -0x1.19ba2f161e78bp-23, 0x1.84a7bac28f742p-24,  0x1.180d36610663bp-25,
        -0x1.15d9843adbe83p-27, -0x1.155f1416bab5cp-28}};

/// x^(-1/3) = P(x), for x within a factor of 4 of 1. Errors: 2^-8.3, 2^-8.3.
inline constexpr Table Cbrt = {
    .Single = {0x1.025e72p+1, -0x1.33474ep+1, 0x1.29c3bap+1, -0x1.3fba06p+0,
               0x1.5abe8cp-2, -0x1.283406p-5},
    .Double = {0x1.025e71bd289c3p+1, -0x1.33474c66a766ep+1,
               0x1.29c3b743fe74cp+1, -0x1.3fba02e47d04ap+0,
               0x1.5abe8774ad3f2p-2, -0x1.283402ab19dfbp-5}};

} // namespace lanewise::lower::math::tables

#endif
