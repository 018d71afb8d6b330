// The library of CompiledNatives.java.
#include <jni.h>
#include <stdlib.h>

#define NATIVE(name) JNICALL Java_CompiledNatives_##name

jlong NATIVE(weigh)(JNIEnv *env, jclass self, jlong a, jint b, jobject c, jshort d, jlong e, jstring f, jint g, jdouble h,
                    jlong i, jarray j) {
    jlong parts[] = {b, c == NULL, d, e, (*env)->GetStringLength(env, f), g, h * 2, i, (*env)->GetArrayLength(env, j)};
    for (int at = 0; at < 9; at++) a = a * 3 + parts[at];
    return a;
}

// The rest of the register is not cleared, which the C convention allows.
jint NATIVE(asBoolean)(JNIEnv *env, jclass self, jint bits) { return bits; }
jint NATIVE(asByte)(JNIEnv *env, jclass self, jint bits) { return bits; }
jint NATIVE(asChar)(JNIEnv *env, jclass self, jint bits) { return bits; }
jint NATIVE(asShort)(JNIEnv *env, jclass self, jint bits) { return bits; }

jobject NATIVE(weakly)(JNIEnv *env, jclass self, jobject value) {
    static jweak weak;
    (*env)->DeleteWeakGlobalRef(env, weak);
    return weak = (*env)->NewWeakGlobalRef(env, value);
}

static void run(JNIEnv *env, jobject action) {
    (*env)->CallVoidMethod(env, action, (*env)->GetMethodID(env, (*env)->GetObjectClass(env, action), "run", "()V"));
}

jobject NATIVE(around)(JNIEnv *env, jclass self, jobject kept, jobject action) {
    run(env, action);
    return kept;
}

jint NATIVE(aroundLocked)(JNIEnv *env, jobject self, jobject action) {
    run(env, action);
    (*env)->DeleteLocalRef(env, self);
    return 1;
}

jint NATIVE(version)(JNIEnv *env, jclass self) { return 1; }
static jint second_version(JNIEnv *env, jclass self) { return 2; }

void NATIVE(rebind)(JNIEnv *env, jclass self, jint version) {
    JNINativeMethod method = {"version", "()I", second_version};
    if (version) (*env)->RegisterNatives(env, self, &method, 1);
    else (*env)->UnregisterNatives(env, self);
}

static int compare(const void *first, const void *second) {
    jobject a = *(jobject *) first, b = *(jobject *) second;
    return (a > b) - (a < b);
}

// Keeps a few references at a time and deletes the oldest, as a walk along a list does.
jboolean NATIVE(reusesSlots)(JNIEnv *env, jclass self, jint count, jint window) {
    jobject *seen = calloc(count, sizeof *seen);
    int distinct = 1, intact = 1;
    (*env)->PushLocalFrame(env, window + 1);
    for (int at = 0; at < count; at++) {
        seen[at] = (*env)->NewByteArray(env, at % 61);
        if (at < window) continue;
        intact &= (*env)->GetArrayLength(env, seen[at - window]) == (at - window) % 61;
        (*env)->DeleteLocalRef(env, seen[at - window]);
    }
    (*env)->PopLocalFrame(env, NULL);
    qsort(seen, count, sizeof *seen, compare);
    for (int at = 1; at < count; at++) distinct += seen[at] != seen[at - 1];
    free(seen);
    return intact && distinct < count / 10;
}

jint NATIVE(sumPinned)(JNIEnv *env, jclass self, jintArray array, jarray other) {
    volatile jint *values = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    jint sum = values[0];
    for (int turn = 0; turn < 200; turn++) sum += values[1] - 1;
    sum += values[1];
    (*env)->ReleasePrimitiveArrayCritical(env, array, (void *) values, JNI_ABORT);
    return sum + (*env)->GetArrayLength(env, other);
}
