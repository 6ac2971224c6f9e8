#include "lower/memory/InLoop.h"

#include "lower/memory/Gathers.h"
#include "llvm/Analysis/LoopInfo.h"

using namespace llvm;

namespace lanewise::lower {

Grid accessInLoop(Emitter &E, const Access &Where, const Grid *Stored,
                  const Mask &Active) {
  auto Table = [&](const Grid &Lanes) {
    return spill(E, E.broadcast(Lanes, Where.Whole));
  };
  const std::optional<Affine> &Form = Where.Form;
  AllocaInst *Addresses = nullptr;
  if (!Form || Form->Guard || !Form->Rows.isScalar()) {
    Grid Pointers(E.layoutOf(Where.Whole, E.getPtrTy()), nullptr);
    for (const IndexedBy<Value *> &Place : Where.places(E, Pointers.Lanes))
      Pointers.Registers.push_back(pointersOf(E, Place));
    Pointers.Element = Pointers.Registers.front()->getType()->getScalarType();
    Addresses = Table(Pointers);
  }
  AllocaInst *Enabled =
      Active.isAll()
          ? nullptr
          : Table(E.cast(Instruction::ZExt, Active.toGrid(E), E.getInt8Ty()));
  AllocaInst *Data =
      Table(Stored ? *Stored : Constant::getNullValue(Where.Element));

  Instruction *BackEdge =
      E.createCountedLoop(Where.Whole.size(), [&](Value *Lane) {
        auto Read = [&](AllocaInst *From) {
          Type *Ty = From->getAllocatedType()->getArrayElementType();
          return E.CreateLoad(Ty, E.CreateGEP(Ty, From, Lane));
        };
        E.when(Enabled ? E.CreateIsNotNull(Read(Enabled)) : nullptr, {}, [&] {
          Value *At = Addresses ? Read(Addresses)
                                : Form.value().at(E, Where.Whole, Lane);
          Instruction *Made = nullptr;
          if (Stored) {
            Made = E.CreateAlignedStore(Read(Data), At, Where.Alignment);
          } else {
            Made = E.CreateAlignedLoad(Where.Element, At, Where.Alignment);
            E.CreateStore(Made, E.CreateGEP(Where.Element, Data, Lane));
          }
          Where.tag(Made);
        });
      });
  LLVMContext &Context = E.getContext();
  BackEdge->setMetadata(
      LLVMContext::MD_loop,
      makePostTransformationMetadata(
          Context, nullptr, {},
          MDNode::get(Context,
                      MDString::get(Context, "llvm.loop.disable_nonforced"))));
  return Stored ? Grid()
                : load(E, denseAccess(E, Data, Where.Whole, Where.Element));
}

} // namespace lanewise::lower
