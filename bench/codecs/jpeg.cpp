/// \file
/// libjpeg-turbo on the photograph that its tests use, tiled, at its defaults
/// and at the highest quality that cameras use.

#include "workloads.h"

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string_view>
#include <vector>

#include <jpeglib.h>

using Bytes = std::vector<unsigned char>;

constexpr int Width = 1024, Height = 768;

static const Bytes Picture = [] {
  std::ifstream In(PICTURES "/testorig.ppm", std::ios::binary);
  std::string Magic;
  int Across = 0, Down = 0, Most = 0;
  In >> Magic >> Across >> Down >> Most;
  In.ignore();
  Bytes Tile(3 * Across * Down), Whole;
  In.read(reinterpret_cast<char *>(Tile.data()), Tile.size());
  for (int Y = 0; Y < Height; ++Y)
    for (int X = 0; X < 3 * Width; ++X)
      Whole.push_back(Tile[Y % Down * 3 * Across + X % (3 * Across)]);
  return Whole;
}();

static Bytes Output(Picture.size());
static size_t Written;

static size_t digest() {
  return std::hash<std::string_view>()(
      {reinterpret_cast<char *>(Output.data()), Written});
}

template <int Quality, int Subsampling> static size_t compress() {
  jpeg_error_mgr Errors;
  jpeg_compress_struct Codec{.err = jpeg_std_error(&Errors)};
  jpeg_create_compress(&Codec);
  unsigned char *Start = Output.data();
  Written = Output.size();
  jpeg_mem_dest(&Codec, &Start, &Written);
  Codec.image_width = Width;
  Codec.image_height = Height;
  Codec.input_components = 3;
  Codec.in_color_space = JCS_RGB;
  jpeg_set_defaults(&Codec);
  jpeg_set_quality(&Codec, Quality, TRUE);
  Codec.comp_info->h_samp_factor = Codec.comp_info->v_samp_factor = Subsampling;
  jpeg_start_compress(&Codec, TRUE);
  while (Codec.next_scanline < Height) {
    auto *Row = const_cast<JSAMPROW>(&Picture[3 * Width * Codec.next_scanline]);
    jpeg_write_scanlines(&Codec, &Row, 1);
  }
  jpeg_finish_compress(&Codec);
  jpeg_destroy_compress(&Codec);
  return 0;
}

template <int Quality, int Subsampling> static size_t decompress() {
  static const Bytes File = [] {
    compress<Quality, Subsampling>();
    return Bytes(Output.begin(), Output.begin() + Written);
  }();
  jpeg_error_mgr Errors;
  jpeg_decompress_struct Codec{.err = jpeg_std_error(&Errors)};
  jpeg_create_decompress(&Codec);
  jpeg_mem_src(&Codec, File.data(), File.size());
  jpeg_read_header(&Codec, TRUE);
  jpeg_start_decompress(&Codec);
  while (Codec.output_scanline < Height) {
    JSAMPROW Row = &Output[3 * Width * Codec.output_scanline];
    jpeg_read_scanlines(&Codec, &Row, 1);
  }
  jpeg_finish_decompress(&Codec);
  jpeg_destroy_decompress(&Codec);
  Written = Output.size();
  return 0;
}

WORKLOADS = {{"compress, quality 75, 4:2:0", compress<75, 2>, digest},
             {"compress, quality 95, 4:4:4", compress<95, 1>, digest},
             {"decompress, quality 75, 4:2:0", decompress<75, 2>, digest},
             {"decompress, quality 95, 4:4:4", decompress<95, 1>, digest},
             {}};
