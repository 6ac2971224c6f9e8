/// \file
/// The forms in which a listing and a project are shown.

#ifndef LANEWISE_EXPLAIN_RENDER_H
#define LANEWISE_EXPLAIN_RENDER_H

#include "explain/Project.h"
#include "llvm/Support/raw_ostream.h"

namespace lanewise::explain {

/// In colour if \p OS has colours enabled.
void printText(llvm::raw_ostream &OS, const Listing &Source);

/// One HTML file, with no script and nothing to fetch.
void printPage(llvm::raw_ostream &OS, const Listing &Source);

/// The \p Top hottest scalar loops, and where the rest of the time goes.
void printTable(llvm::raw_ostream &OS, const Project &Whole, unsigned Top);

/// Every loop, in the format of docs/explain.md.
void printJson(llvm::raw_ostream &OS, const Project &Whole);

/// An index of the loops, and a page for each file that has one.
llvm::Error writePages(llvm::StringRef Directory, const Project &Whole);

// What those have in common.

std::string escape(llvm::StringRef Text);
/// The start of a page, which may run \p Script and nothing else.
void printHead(llvm::raw_ostream &OS, llvm::StringRef Script = "");
/// Where the time goes, in sentences.
std::vector<std::string> summarize(const Project &Whole);
/// The result of \p Tried, in sentences.
std::vector<std::string> describe(const Trial &Tried);
std::string percent(double Share);

} // namespace lanewise::explain

#endif
