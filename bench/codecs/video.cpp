/// \file
/// Writes the video that x264 encodes, as YUV4MPEG2.

#include "scene.h"

#include <fstream>

int main(int, char **Arguments) {
  constexpr int Width = 640, Height = 368, Frames = 24;
  std::ofstream Out(Arguments[1], std::ios::binary);
  Out << "YUV4MPEG2 W" << Width << " H" << Height << " F25:1 Ip C420\n";
  for (int Time = 0; Time < Frames; ++Time) {
    Out << "FRAME\n";
    for (int Channel = 0; Channel < 3; ++Channel)
      for (int Step = Channel == 0 ? 1 : 2, Y = 0; Y < Height; Y += Step)
        for (int X = 0; X < Width; X += Step)
          Out.put(sceneAt(X, Y, Time, Channel));
  }
  return Out.flush() ? 0 : 1;
}
