// The library of IncubatingLinker.java.
#include "ForeignCalls.c"
