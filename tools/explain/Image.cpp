#include "explain/Image.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace lanewise::explain {

Image::Image(StringRef Path) {
  if (errorToBool(object::ObjectFile::createObjectFile(Path).moveInto(File)))
    return;
  const auto *ELF = dyn_cast<object::ELFObjectFileBase>(File.getBinary());
  if (!ELF)
    return;
  Lines =
      DWARFContext::create(*ELF, DWARFContext::ProcessDebugRelocations::Process,
                           nullptr, "", consumeError, consumeError);
  StringRef Source;
  for (object::ELFSymbolRef Symbol : ELF->symbols().empty()
                                         ? ELF->getDynamicSymbolIterators()
                                         : ELF->symbols()) {
    std::optional Name = expectedToOptional(Symbol.getName());
    std::optional Address = expectedToOptional(Symbol.getAddress());
    std::optional Section = expectedToOptional(Symbol.getSection());
    // The local symbols of a file follow its name.
    if (Symbol.getELFType() == ELF::STT_FILE && Name)
      Sources.insert(Source = sys::path::filename(*Name));
    if (Symbol.getELFType() == ELF::STT_FUNC && Name && Address && Section &&
        *Section != ELF->section_end())
      Functions[*Name].push_back(
          {.Start = {*Address, (*Section)->getIndex()},
           .Size = Symbol.getSize(),
           .Source = Symbol.getBinding() == ELF::STB_LOCAL &&
                             Symbol.getOther() == ELF::STV_DEFAULT
                         ? Source
                         : ""});
  }
}

SmallVector<DILineInfo, 0> Image::framesAt(const Function &In,
                                           uint64_t Offset) const {
  // Code that was merged from several lines has none, but lies among them.
  constexpr uint64_t Nearby = 64;
  for (uint64_t Back = 0; Back <= std::min(Offset, Nearby); ++Back) {
    DIInliningInfo Found = Lines->getInliningInfoForAddress(
        {In.Start.Address + Offset - Back, In.Start.SectionIndex},
        {DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
         DILineInfoSpecifier::FunctionNameKind::None});
    SmallVector<DILineInfo, 0> Frames;
    for (unsigned Index : seq(Found.getNumberOfFrames()))
      Frames.push_back(Found.getFrame(Index));
    if (Frames.empty() || all_of(Frames, std::mem_fn(&DILineInfo::Line)))
      return Frames;
  }
  return {};
}

} // namespace lanewise::explain
