// The library of CriticalCalls.java.
#include "ForeignCalls.c"
