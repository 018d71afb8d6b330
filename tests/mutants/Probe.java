// Can be initialised only in a loader that has some of its budget left.
class Probe {
    static boolean hasRun = true;
}
