// A program can ask for SME on a machine that has none, and fall back.
// REQUIRES: runs-sme
// DEFINE: %{build} = %cc %{neon} -march=armv8-a+sme -static %s -o %t
// DEFINE: %{on} = %python %S/Inputs/on_cpu.py %t
// RUN: %{build} -O0 && %{on} max,sme=off | grep 'fall back'
// RUN: %{build} -O2 -msve-streaming-vector-bits=512
// RUN: %{on} cortex-a72 | grep 'fall back'
// RUN: %{on} max,sme-default-vector-length=32 | grep 'fall back'
// RUN: %{on} max,sme-default-vector-length=64 | grep 'use SME'

#include <ripple_sme_veclib.h>
#include <stdio.h>

int main(void) {
  puts(verify_ripple_sme_api_fixed_vscale() ? "use SME" : "fall back");
}
