/// \file
/// The copy of zlib in Debian's gcc-12-source.

#include "inputs.h"

#include <zlib.h>

using Bytes = std::vector<unsigned char>;

template <const auto &Data, int Level> static Bytes pack() {
  uLongf Size = compressBound(Data.size());
  Bytes Packed(Size);
  compress2(Packed.data(), &Size, (const Bytef *)Data.data(), Data.size(),
            Level);
  Packed.resize(Size);
  return Packed;
}

template <const auto &Data> static size_t unpack() {
  static const Bytes Packed = pack<Data, 6>();
  uLongf Size = Data.size();
  Bytes Unpacked(Size);
  uncompress(Unpacked.data(), &Size, Packed.data(), Packed.size());
  return hash(Unpacked);
}

WORKLOADS = {
    {"deflate text, level 1", [] { return hash(pack<Text, 1>()); }},
    {"deflate text, level 6", [] { return hash(pack<Text, 6>()); }},
    {"deflate pixels", [] { return hash(pack<Image, 6>()); }},
    {"inflate text", unpack<Text>},
    {"inflate pixels", unpack<Image>},
    {"Adler-32", [] { return adler32(1, Image.data(), Image.size()); }},
    {"CRC-32", [] { return crc32(0, Image.data(), Image.size()); }},
    {}};
