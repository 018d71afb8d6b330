// The library of NativeCalls.java.
#include <jni.h>
#include <stdio.h>

#define NATIVE(name) JNICALL Java_NativeCalls_##name

static jint answer(JNIEnv *env, jclass self) { return 42; }

static jint bind_answer(JNIEnv *env, jclass type, const char *name, const char *descriptor) {
    JNINativeMethod method = {(char *) name, (char *) descriptor, answer};
    return (*env)->RegisterNatives(env, type, &method, 1);
}

jint JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    if ((*vm)->GetEnv(vm, (void **) &env, JNI_VERSION_1_8) != JNI_OK) return JNI_ERR;
    bind_answer(env, (*env)->FindClass(env, "NativeCalls"), "registered", "()I");
    return JNI_VERSION_10;
}

jstring NATIVE(register)(JNIEnv *env, jclass self, jstring name, jstring descriptor) {
    char texts[2][32];
    (*env)->GetStringUTFRegion(env, name, 0, (*env)->GetStringLength(env, name), texts[0]);
    (*env)->GetStringUTFRegion(env, descriptor, 0, (*env)->GetStringLength(env, descriptor), texts[1]);
    return bind_answer(env, self, texts[0], texts[1]) == JNI_OK ? name : NULL;
}

void NATIVE(unregister)(JNIEnv *env, jclass self) { (*env)->UnregisterNatives(env, self); }

jstring NATIVE(spread)(JNIEnv *env, jclass self, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f,
                       jdouble d, jstring text, jfloat f2, jdouble d2, jfloat f3, jdouble d3, jfloat f4, jdouble d4,
                       jfloat f5, jdouble d5, jint last) {
    char line[200];
    const char *chars = (*env)->GetStringUTFChars(env, text, NULL);
    sprintf(line, "%d %d %d %d %d %ld %g %g %s %g %g %g %g %g %g %g %g %d", z, b, c, s, i, (long) j, f, d, chars, f2, d2,
            f3, d3, f4, d4, f5, d5, last);
    (*env)->ReleaseStringUTFChars(env, text, chars);
    // Arguments are local references like any other.
    (*env)->DeleteLocalRef(env, text);
    (*env)->DeleteLocalRef(env, self);
    return (*env)->NewStringUTF(env, line);
}

jboolean NATIVE(wideTrue)(JNIEnv *env, jclass self) { return 2; }
jbyte NATIVE(narrow)(JNIEnv *env, jclass self, jint value) { return (jbyte) value; }
jfloat NATIVE(half)(JNIEnv *env, jclass self, jfloat value) { return value / 2; }
jint NATIVE(pick__I)(JNIEnv *env, jclass self, jint value) { return value; }
jint NATIVE(pick___3I)(JNIEnv *env, jclass self, jintArray values) { return (*env)->GetArrayLength(env, values); }

jboolean NATIVE(isLocked_1_000e9)(JNIEnv *env, jobject self) {
    jclass thread = (*env)->FindClass(env, "java/lang/Thread");
    jmethodID holds = (*env)->GetStaticMethodID(env, thread, "holdsLock", "(Ljava/lang/Object;)Z");
    return (*env)->CallStaticBooleanMethod(env, thread, holds, self);
}

static jobject call_with_list(JNIEnv *env, jobject receiver, jmethodID method, ...) {
    va_list list;
    va_start(list, method);
    jobject result = (*env)->CallObjectMethodV(env, receiver, method, list);
    va_end(list);
    return result;
}

jstring NATIVE(callBack)(JNIEnv *env, jclass self, jobject receiver, jint form) {
    jclass type = (*env)->GetObjectClass(env, receiver);
    jmethodID join = (*env)->GetMethodID(env, type, "join", "(ZBCSIJFDLjava/lang/Object;DDDDDDFJ)Ljava/lang/String;");
#define ARGUMENTS JNI_TRUE, -2, 'c', -4, 5, (jlong) 1 << 40, 1.5f, -2.5, self, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.5f, (jlong) -8
    if (form == 0) return (*env)->CallObjectMethod(env, receiver, join, ARGUMENTS);
    if (form == 1) return call_with_list(env, receiver, join, ARGUMENTS);
    jvalue values[] = {{.z = 1}, {.b = -2}, {.c = 'c'}, {.s = -4}, {.i = 5}, {.j = (jlong) 1 << 40}, {.f = 1.5f},
                       {.d = -2.5}, {.l = self}, {.d = 1}, {.d = 2}, {.d = 3}, {.d = 4}, {.d = 5}, {.d = 6},
                       {.f = 7.5f}, {.j = -8}};
    return (*env)->CallNonvirtualObjectMethodA(env, receiver, type, join, values);
}

jstring NATIVE(results)(JNIEnv *env, jclass self, jobject receiver) {
    jclass base = (*env)->GetSuperclass(env, (*env)->GetObjectClass(env, receiver));
    jmethodID number = (*env)->GetMethodID(env, base, "number", "()I");
    number = (*env)->FromReflectedMethod(env, (*env)->ToReflectedMethod(env, base, number, JNI_FALSE));
    char line[100];
    sprintf(line, "%d %d %d %g %g %ld", (*env)->CallIntMethod(env, receiver, number),
            (*env)->CallNonvirtualIntMethod(env, receiver, base, number),
            (*env)->CallCharMethod(env, receiver, (*env)->GetMethodID(env, base, "letter", "()C")),
            (*env)->CallFloatMethod(env, receiver, (*env)->GetMethodID(env, base, "ratio", "()F")),
            (*env)->CallStaticDoubleMethod(env, base, (*env)->GetStaticMethodID(env, base, "square", "(D)D"), 1.5),
            (long) (*env)->CallStaticLongMethod(env, base, (*env)->GetStaticMethodID(env, base, "negate", "(J)J"), 1L << 40));
    return (*env)->NewStringUTF(env, line);
}

jobject NATIVE(construct)(JNIEnv *env, jclass self, jclass type, jint value) {
    jmethodID constructor = (*env)->GetMethodID(env, type, "<init>", value ? "(I)V" : "()V");
    return (*env)->NewObject(env, type, constructor, value);
}

void NATIVE(throwNew)(JNIEnv *env, jclass self, jstring message) {
    const char *chars = (*env)->GetStringUTFChars(env, message, NULL);
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/io/IOException"), chars);
    (*env)->ReleaseStringUTFChars(env, message, chars);
}

jthrowable NATIVE(catchFrom)(JNIEnv *env, jclass self, jobject action) {
    (*env)->CallVoidMethod(env, action, (*env)->GetMethodID(env, (*env)->FindClass(env, "java/lang/Runnable"), "run", "()V"));
    jthrowable thrown = (*env)->ExceptionCheck(env) ? (*env)->ExceptionOccurred(env) : NULL;
    (*env)->ExceptionClear(env);
    return thrown;
}

jint NATIVE(recurse)(JNIEnv *env, jclass self, jint depth) {
    return (*env)->CallStaticIntMethod(env, self, (*env)->GetStaticMethodID(env, self, "again", "(I)I"), depth);
}
