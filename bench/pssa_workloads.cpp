/// \file
/// Code that is rich in control flow: codecs and parsers from Debian's
/// libstb-dev, and containers, regular expressions and exceptions in C++.

#include "pssa_workloads.h"

#define STB_DXT_IMPLEMENTATION
#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_RECT_PACK_IMPLEMENTATION
#define STB_SPRINTF_IMPLEMENTATION
#include <algorithm>
#include <cstring>
#include <map>
#include <random>
#include <regex>
#include <stb/stb_dxt.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stb/stb_rect_pack.h>
#include <stb/stb_sprintf.h>
#include <unordered_map>

constexpr int Side = 128, Channels = 4;

static size_t hash(const void *Bytes, size_t Size) {
  return std::hash<std::string_view>()({(const char *)Bytes, Size});
}
template <typename Array> static size_t hash(const Array &A) {
  return hash(A.data(), A.size() * sizeof A[0]);
}

static const std::vector<unsigned> Numbers = [] {
  std::vector<unsigned> Random(Side * Side);
  std::generate(Random.begin(), Random.end(), std::mt19937());
  return Random;
}();

/// Gradients with a little noise.
static const std::vector<unsigned char> Image = [] {
  std::vector<unsigned char> Bytes(Side * Side * Channels);
  for (size_t I = 0; I < Bytes.size(); ++I)
    Bytes[I] = I / Channels % Side * (I % Channels) + I / 1024 +
               Numbers[I / Channels] % 4;
  return Bytes;
}();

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
  std::string Text;
  char Line[80];
  for (int I = 0; I < 1000; ++I)
    Text.append(Line, stbsp_snprintf(Line, sizeof Line, "%-8d %#x %.3f %g\n", I,
                                     Numbers[I], Numbers[I] / 7.0, 1.0 / ~I));
  return Text;
}

static size_t search() {
  static const std::string Text = format().substr(0, 8000);
  static const std::regex Pattern(R"(0x[a-f]+\d* (\d+)\.(\d*[05]) )");
  return std::distance(std::sregex_iterator(Text.begin(), Text.end(), Pattern),
                       std::sregex_iterator());
}

static size_t sort() {
  std::vector<unsigned> Sorted = Numbers;
  std::sort(Sorted.begin(), Sorted.end());
  return hash(Sorted);
}

template <typename Map> static size_t countWords() {
  Map Counts;
  for (unsigned Number : Numbers)
    ++Counts[std::to_string(Number % 2000)];
  return Counts.size() + Counts.at("7");
}

static size_t unwind() {
  size_t Sum = 0;
  for (unsigned Number : Numbers) {
    try {
      std::vector<unsigned> Digits(Number % 200, Number);
      Sum += Digits.at(0);
    } catch (const std::out_of_range &) {
      ++Sum;
    }
  }
  return Sum;
}

extern "C" [[gnu::visibility("default")]] const Workload Workloads[] = {
    {"encode PNG", [] { return hash(encodePNG()); }},
    {"decode PNG", decode<encodePNG>},
    {"encode JPEG", [] { return hash(encodeJPEG()); }},
    {"decode JPEG", decode<encodeJPEG>},
    {"compress a texture", compressTexture},
    {"pack rectangles", packRectangles},
    {"format numbers", [] { return hash(format()); }},
    {"std::regex", search},
    {"std::sort", sort},
    {"std::map", countWords<std::map<std::string, int>>},
    {"std::unordered_map", countWords<std::unordered_map<std::string, int>>},
    {"exceptions", unwind},
    {}};
