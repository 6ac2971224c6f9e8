/// \file
/// Codecs and rasterizers from Debian's libstb-dev.

#include "inputs.h"

#include <fstream>
#include <stb/stb_dxt.h>
#include <stb/stb_image.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <stb/stb_perlin.h>
#include <stb/stb_rect_pack.h>
#include <stb/stb_sprintf.h>
#include <stb/stb_truetype.h>

static void append(void *File, void *Bytes, int Size) {
  static_cast<std::string *>(File)->append((char *)Bytes, Size);
}

static std::string encodePNG() {
  std::string File;
  stbi_write_png_to_func(append, &File, Side, Side, Channels, Image.data(), 0);
  return File;
}

static std::string encodeJPEG() {
  std::string File;
  stbi_write_jpg_to_func(append, &File, Side, Side, Channels, Image.data(), 90);
  return File;
}

template <std::string (*Encode)()> static size_t decode() {
  static const std::string File = Encode();
  int Width, Height, Found;
  stbi_uc *Pixels =
      stbi_load_from_memory((const stbi_uc *)File.data(), File.size(), &Width,
                            &Height, &Found, Channels);
  size_t Hash = hash(Pixels, Image.size());
  stbi_image_free(Pixels);
  return Hash;
}

static size_t compressTexture() {
  std::vector<unsigned char> Blocks(Image.size() / 4);
  for (size_t I = 0; I < Blocks.size(); I += 16)
    stb_compress_dxt_block(&Blocks[I], &Image[4 * I], 1, STB_DXT_HIGHQUAL);
  return hash(Blocks);
}

static size_t packRectangles() {
  std::vector<stbrp_rect> Rectangles(500);
  for (size_t I = 0; I < Rectangles.size(); ++I) {
    Rectangles[I].w = 1 + Numbers[2 * I] % 40;
    Rectangles[I].h = 1 + Numbers[2 * I + 1] % 40;
  }
  std::vector<stbrp_node> Nodes(512);
  stbrp_context Packer;
  stbrp_init_target(&Packer, 512, 512, Nodes.data(), Nodes.size());
  stbrp_pack_rects(&Packer, Rectangles.data(), Rectangles.size());
  return hash(Rectangles);
}

static std::string format() {
  std::string Lines;
  char Line[80];
  for (int I = 0; I < 1000; ++I)
    Lines.append(Line,
                 stbsp_snprintf(Line, sizeof Line, "%-8d %#x %.3f %g\n", I,
                                Numbers[I], Numbers[I] / 7.0, 1.0 / ~I));
  return Lines;
}

template <int NewSide, int Used> static size_t resize() {
  std::vector<unsigned char> Resized(NewSide * NewSide * Used);
  stbir_resize_uint8(Image.data(), Side, Side, 0, Resized.data(), NewSide,
                     NewSide, 0, Used);
  return hash(Resized);
}

static const stbtt_fontinfo *font() {
  static std::ifstream File("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf");
  static const std::vector<unsigned char> Bytes(
      std::istreambuf_iterator<char>(File), {});
  static stbtt_fontinfo Font;
  stbtt_InitFont(&Font, &Bytes.at(0), 0);
  return &Font;
}

template <bool Distances> static size_t drawGlyphs() {
  const stbtt_fontinfo *Font = font();
  float Scale = stbtt_ScaleForPixelHeight(Font, 24);
  size_t Hash = 0;
  for (int Letter = Distances ? 'w' : '!'; Letter <= 'z'; ++Letter) {
    int Width, Height;
    unsigned char *Pixels =
        Distances ? stbtt_GetCodepointSDF(Font, Scale, Letter, 2, 128, 32,
                                          &Width, &Height, nullptr, nullptr)
                  : stbtt_GetCodepointBitmap(Font, 0, Scale, Letter, &Width,
                                             &Height, nullptr, nullptr);
    Hash += hash(Pixels, Width * Height);
    stbtt_FreeBitmap(Pixels, nullptr);
  }
  return Hash;
}

static size_t makeNoise() {
  std::vector<float> Noise(2000);
  for (size_t I = 0; I < Noise.size(); ++I)
    Noise[I] =
        stb_perlin_fbm_noise3(I % 50 * 0.1f, I / 50 * 0.1f, 0.5f, 2, 0.5f, 6);
  return hash(Noise);
}

WORKLOADS = {{"encode PNG", [] { return hash(encodePNG()); }},
             {"decode PNG", decode<encodePNG>},
             {"encode JPEG", [] { return hash(encodeJPEG()); }},
             {"decode JPEG", decode<encodeJPEG>},
             {"enlarge RGBA", resize<200, 4>},
             {"shrink grey", resize<50, 1>},
             {"compress a texture", compressTexture},
             {"draw glyphs", drawGlyphs<false>},
             {"distance fields", drawGlyphs<true>},
             {"fractal noise", makeNoise},
             {"pack rectangles", packRectangles},
             {"format numbers", [] { return hash(format()); }},
             {}};
