// The library of NativeObjects.java.
#include <jni.h>
#include <pthread.h>
#include <stdio.h>

#define NATIVE(name) JNICALL Java_NativeObjects_##name

static void call(JNIEnv *env, const char *name) {
    jclass type = (*env)->FindClass(env, "NativeObjects");
    (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, name, "()V"));
}

#define BUMP(Type, name, descriptor) \
    field = (*env)->GetFieldID(env, type, name, descriptor); \
    (*env)->Set##Type##Field(env, self, field, (*env)->Get##Type##Field(env, self, field) + 1)

void NATIVE(bumpFields)(JNIEnv *env, jobject self) {
    jclass type = (*env)->GetObjectClass(env, self);
    jfieldID field;
    call(env, "collect");
    BUMP(Boolean, "z", "Z"); BUMP(Byte, "b", "B"); BUMP(Char, "c", "C"); BUMP(Short, "s", "S");
    BUMP(Int, "i", "I"); BUMP(Long, "j", "J"); BUMP(Float, "f", "F"); BUMP(Double, "d", "D");
    (*env)->SetObjectField(env, self, (*env)->GetFieldID(env, type, "o", "Ljava/lang/Object;"), self);
    field = (*env)->GetStaticFieldID(env, type, "counter", "J");
    field = (*env)->FromReflectedField(env, (*env)->ToReflectedField(env, type, field, JNI_TRUE));
    (*env)->SetStaticLongField(env, type, field, (*env)->GetStaticLongField(env, type, field) + 1);
}

void NATIVE(findField)(JNIEnv *env, jclass self, jstring name) {
    const char *chars = (*env)->GetStringUTFChars(env, name, NULL);
    (*env)->GetFieldID(env, self, chars, "J");
    (*env)->ReleaseStringUTFChars(env, name, chars);
}

void NATIVE(doubleCritical)(JNIEnv *env, jclass self, jintArray values) {
    jint length = (*env)->GetArrayLength(env, values), *elements = (*env)->GetPrimitiveArrayCritical(env, values, NULL);
    for (int i = 0; i < length; i++) elements[i] *= 2;
    (*env)->ReleasePrimitiveArrayCritical(env, values, elements, 0);
}

void NATIVE(incrementCopy)(JNIEnv *env, jclass self, jdoubleArray values, jint mode) {
    jdouble *elements = (*env)->GetDoubleArrayElements(env, values, NULL);
    call(env, "collect");
    elements[0]++;
    (*env)->ReleaseDoubleArrayElements(env, values, elements, mode);
}

jlongArray NATIVE(slice)(JNIEnv *env, jclass self, jlongArray values, jint start, jint count) {
    jlong part[8];
    (*env)->GetLongArrayRegion(env, values, start, count, part);
    if ((*env)->ExceptionCheck(env)) return NULL;
    jlongArray result = (*env)->NewLongArray(env, count);
    (*env)->SetLongArrayRegion(env, result, 0, count, part);
    return result;
}

jobjectArray NATIVE(filled)(JNIEnv *env, jclass self, jint length, jstring first, jobject last) {
    jobjectArray array = (*env)->NewObjectArray(env, length, (*env)->GetObjectClass(env, first), first);
    (*env)->SetObjectArrayElement(env, array, length - 1, last);
    return array;
}

jstring NATIVE(reverse)(JNIEnv *env, jclass self, jstring text) {
    jchar reversed[8];
    jint length = (*env)->GetStringLength(env, text);
    const jchar *chars = (*env)->GetStringCritical(env, text, NULL);
    for (int i = 0; i < length; i++) reversed[i] = chars[length - 1 - i];
    (*env)->ReleaseStringCritical(env, text, chars);
    (*env)->GetStringRegion(env, text, length - 1, 1, reversed);
    return (*env)->NewString(env, reversed, length);
}

jbyteArray NATIVE(modifiedUtf8)(JNIEnv *env, jclass self, jstring text) {
    jint length = (*env)->GetStringUTFLength(env, text);
    jbyteArray bytes = (*env)->NewByteArray(env, length);
    const char *chars = (*env)->GetStringUTFChars(env, text, NULL);
    (*env)->SetByteArrayRegion(env, bytes, 0, length, (const jbyte *) chars);
    (*env)->ReleaseStringUTFChars(env, text, chars);
    return bytes;
}

static char memory[] = {5, 6, 7};

jobject NATIVE(buffer)(JNIEnv *env, jclass self) { return (*env)->NewDirectByteBuffer(env, memory, sizeof memory); }

jlong NATIVE(capacity)(JNIEnv *env, jclass self, jobject buffer) {
    return (*env)->GetDirectBufferCapacity(env, buffer) + ((*env)->GetDirectBufferAddress(env, buffer) == memory ? 100 : 0);
}

jstring NATIVE(references)(JNIEnv *env, jclass self) {
    jobject local = (*env)->AllocObject(env, self);
    jobject global = (*env)->NewGlobalRef(env, local), weak = (*env)->NewWeakGlobalRef(env, local);
    char line[100];
    int at = sprintf(line, "%d %d %d", (*env)->GetObjectRefType(env, local), (*env)->GetObjectRefType(env, global),
                     (*env)->GetObjectRefType(env, weak));
    (*env)->DeleteLocalRef(env, local);
    call(env, "collect");
    at += sprintf(line + at, " %d %d", (*env)->IsSameObject(env, weak, global), (*env)->IsInstanceOf(env, weak, self));
    (*env)->DeleteGlobalRef(env, global);
    call(env, "collect");
    sprintf(line + at, " %d %d", (*env)->IsSameObject(env, weak, NULL), (*env)->NewLocalRef(env, weak) == NULL);
    (*env)->DeleteWeakGlobalRef(env, weak);
    return (*env)->NewStringUTF(env, line);
}

jobject NATIVE(throughFrames)(JNIEnv *env, jclass self, jint count) {
    (*env)->PushLocalFrame(env, count + 1);
    jstring first = (*env)->NewStringUTF(env, "survivor");
    while (count--) (*env)->NewIntArray(env, 100);
    jobject kept = (*env)->PopLocalFrame(env, first);
    (*env)->NewIntArray(env, 1);
    call(env, "collect");
    return kept;
}

jboolean NATIVE(lockAround)(JNIEnv *env, jclass self, jobject lock) {
    jboolean balanced = (*env)->MonitorEnter(env, lock) == JNI_OK && (*env)->MonitorExit(env, lock) == JNI_OK;
    jboolean refused = (*env)->MonitorExit(env, lock) < 0 && (*env)->ExceptionCheck(env);
    (*env)->ExceptionClear(env);
    return balanced && refused;
}

struct errand { JavaVM *vm; jboolean daemon; char statuses[40]; };

static void *run(void *argument) {
    struct errand *errand = argument;
    JavaVM *vm = errand->vm;
    JavaVMAttachArgs how = {JNI_VERSION_1_8, "from C", NULL};
    void *env;
    jint before = (*vm)->GetEnv(vm, &env, JNI_VERSION_1_8);
    jint attached = errand->daemon ? (*vm)->AttachCurrentThreadAsDaemon(vm, &env, NULL) : (*vm)->AttachCurrentThread(vm, &env, &how);
    call(env, "collect");
    call(env, "report");
    sprintf(errand->statuses, "%d %d %d", before, attached, (*vm)->DetachCurrentThread(vm));
    return NULL;
}

jstring NATIVE(attach)(JNIEnv *env, jclass self, jboolean daemon) {
    struct errand errand = {.daemon = daemon};
    pthread_t thread;
    (*env)->GetJavaVM(env, &errand.vm);
    if ((*errand.vm)->DetachCurrentThread(errand.vm) == JNI_OK) return NULL;
    pthread_create(&thread, NULL, run, &errand);
    pthread_join(thread, NULL);
    return (*env)->NewStringUTF(env, errand.statuses);
}
