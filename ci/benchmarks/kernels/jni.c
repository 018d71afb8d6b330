/* The native half of Jni.java. */
#include <jni.h>

JNIEXPORT jint JNICALL Java_Jni_mix(JNIEnv *env, jclass owner, jint a, jlong b, jdouble c) {
    return (a ^ (jint)(b & 0xffff)) + (jint)(a * c);
}

JNIEXPORT jint JNICALL Java_Jni_sumAndCallBack(JNIEnv *env, jclass owner, jintArray array) {
    static jmethodID callback;
    if (!callback) callback = (*env)->GetStaticMethodID(env, owner, "callback", "(I)I");
    if (!callback) return 0;

    jsize length = (*env)->GetArrayLength(env, array);
    jint *values = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    if (!values) return 0;
    jint sum = 0;
    for (jsize i = 0; i < length; i++) sum += values[i];
    (*env)->ReleasePrimitiveArrayCritical(env, array, values, JNI_ABORT);
    return (*env)->CallStaticIntMethod(env, owner, callback, sum);
}
