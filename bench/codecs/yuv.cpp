/// \file
/// Common conversions and scalers of libyuv, on frames that fit the L2 cache.

#include "scene.h"
#include "workloads.h"

#include <libyuv.h>

#include <string_view>
#include <vector>

using namespace libyuv;

constexpr int W = 640, H = 90;

static const std::vector<uint8_t> Input = [] {
#ifndef BY_HAND
  MaskCpuFlags(kCpuInitialized);
#endif
  std::vector<uint8_t> Bytes;
  for (int Row = 0; Row < 2 * H; ++Row)
    for (int Column = 0; Column < 4 * W; ++Column)
      Bytes.push_back(sceneAt(Column, Row, 0, 0));
  return Bytes;
}();
static std::vector<uint8_t> Output(4 * W * H);

static const uint8_t *const In = Input.data();
static uint8_t *const Out = Output.data();

static size_t digest() {
  size_t Hash = std::hash<std::string_view>()(
      {reinterpret_cast<char *>(Out), Output.size()});
  std::ranges::fill(Output, 0);
  return Hash;
}

// The planes of a frame, each with its stride.
#define PACKED(Frame, Bytes) Frame, Bytes *W
#define I420(Frame) Frame, W, Frame + W *H, W / 2, Frame + 2 * W *H, W / 2
#define I444(Frame) Frame, W, Frame + W *H, W, Frame + 2 * W *H, W
#define NV12(Frame) Frame, W, Frame + W *H, W

#define RUN(Name, Call) {Name, []() -> size_t { return Call; }, digest}
#define CONVERT(Function, From, To) RUN(#Function, Function(From, To, W, H))
#define SCALE_PLANE(Name, Across, Down, Filter)                                \
  RUN(Name, (ScalePlane(In, W, W, H, Out, Across, Across, Down, Filter), 0))
#define SCALE_ARGB(Name, Across, Down, Filter)                                 \
  RUN(Name, ARGBScale(In, 4 * W, W, H, Out, 4 * (Across), Across, Down, Filter))

WORKLOADS = {
    CONVERT(I420ToARGB, I420(In), PACKED(Out, 4)),
    CONVERT(I420ToRGB24, I420(In), PACKED(Out, 3)),
    CONVERT(I420ToRGB565, I420(In), PACKED(Out, 2)),
    CONVERT(I444ToARGB, I444(In), PACKED(Out, 4)),
    CONVERT(NV12ToARGB, NV12(In), PACKED(Out, 4)),
    CONVERT(YUY2ToARGB, PACKED(In, 2), PACKED(Out, 4)),
    CONVERT(ARGBToI420, PACKED(In, 4), I420(Out)),
    CONVERT(ARGBToNV12, PACKED(In, 4), NV12(Out)),
    CONVERT(RGB24ToI420, PACKED(In, 3), I420(Out)),
    CONVERT(YUY2ToI420, PACKED(In, 2), I420(Out)),
    CONVERT(NV12ToI420, NV12(In), I420(Out)),
    CONVERT(RGB24ToARGB, PACKED(In, 3), PACKED(Out, 4)),
    CONVERT(ARGBToABGR, PACKED(In, 4), PACKED(Out, 4)),
    CONVERT(ARGBAttenuate, PACKED(In, 4), PACKED(Out, 4)),
    RUN("ARGBBlend", ARGBBlend(PACKED(In, 4), PACKED(In + 4 * W * H, 4),
                               PACKED(Out, 4), W, H)),
    RUN("RotatePlane90", RotatePlane(In, W, Out, H, W, H, kRotate90)),
    SCALE_PLANE("plane to 1/2, box", W / 2, H / 2, kFilterBox),
    SCALE_PLANE("plane to 2/3, bilinear", 2 * W / 3, 2 * H / 3,
                kFilterBilinear),
    SCALE_PLANE("plane to 2, bilinear", 2 * W, 2 * H, kFilterBilinear),
    SCALE_ARGB("ARGB to 1/2, box", W / 2, H / 2, kFilterBox),
    SCALE_ARGB("ARGB to 2/3, bilinear", 2 * W / 3, 2 * H / 3, kFilterBilinear),
    {}};
