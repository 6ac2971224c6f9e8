/// \file
/// The rewrites. Each has a file, which shows it by an example. It comes with a
/// quick test that changes nothing, and itself returns whether it has worked.

#ifndef LANEWISE_AUTOVEC_REWRITES_STEPS_H
#define LANEWISE_AUTOVEC_REWRITES_STEPS_H

#include "autovec/rewrites/Site.h"

namespace lanewise::autovec {

// Of innermost loops.

bool reloadsSteadyValues(llvm::Loop &L, const Analyses &With);
bool keepInRegisters(Site &Here);

bool isUnrolledSearch(llvm::Loop &L, const Analyses &With);
bool rerollSearch(Site &Here);

bool dividesCounter(llvm::Loop &L, const Analyses &With);
bool splitAtQuotient(Site &Here);

bool sharesElements(llvm::Loop &L, const Analyses &With);
bool unrollByDivisor(Site &Here);

// Of loops and nests.

bool hasPairs(llvm::Loop &L, const Analyses &With);
bool unpackPairs(Site &Here);

bool looksUpAddresses(llvm::Loop &L, const Analyses &With);
bool inspectTables(Site &Here);

// Of nests. The first two make the others' work easier.

bool guardsInnerLoops(llvm::Loop &L, const Analyses &With);
bool hoistGuards(Site &Here);

bool separateArrays(Site &Here);

bool countsThroughInnerLoop(llvm::Loop &L, const Analyses &With);
bool closeCounters(Site &Here);

bool updatesRowInPlace(llvm::Loop &L, const Analyses &With);
bool interchange(Site &Here);

bool writesSeveralArrays(llvm::Loop &L, const Analyses &With);
bool distribute(Site &Here);

bool reusesLoads(llvm::Loop &L, const Analyses &With);
bool unrollAndJam(Site &Here);

} // namespace lanewise::autovec

#endif
