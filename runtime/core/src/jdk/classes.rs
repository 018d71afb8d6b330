//! The classes and methods of the JDK that the runtime uses.

use crate::{known_classes, known_methods};

known_classes! {
    pub OBJECT = "java/lang/Object";
    pub CLASS = "java/lang/Class";
    pub STRING = "java/lang/String";
    pub THREAD = "java/lang/Thread";
    pub THROWABLE = "java/lang/Throwable";
    pub CLASS_LOADER = "java/lang/ClassLoader";
    pub MODULE = "java/lang/Module";
    pub CLONEABLE = "java/lang/Cloneable";
    pub SERIALIZABLE = "java/io/Serializable";
    pub REFERENCE = "java/lang/ref/Reference";
    pub SOFT_REFERENCE = "java/lang/ref/SoftReference";
    pub FINALIZER = "java/lang/ref/Finalizer";
    pub CALL_SITE = "java/lang/invoke/CallSite";
    pub METHOD_HANDLE = "java/lang/invoke/MethodHandle";
    pub LAMBDA_FORM = "java/lang/invoke/LambdaForm";
    pub MEMBER_NAME = "java/lang/invoke/MemberName";
}

known_classes! {
    pub ERROR = "java/lang/Error";
    pub ABSTRACT_METHOD_ERROR = "java/lang/AbstractMethodError";
    pub BOOTSTRAP_METHOD_ERROR = "java/lang/BootstrapMethodError";
    pub CLASS_CIRCULARITY_ERROR = "java/lang/ClassCircularityError";
    pub CLASS_FORMAT_ERROR = "java/lang/ClassFormatError";
    pub EXCEPTION_IN_INITIALIZER_ERROR = "java/lang/ExceptionInInitializerError";
    pub ILLEGAL_ACCESS_ERROR = "java/lang/IllegalAccessError";
    pub INCOMPATIBLE_CLASS_CHANGE_ERROR = "java/lang/IncompatibleClassChangeError";
    pub INSTANTIATION_ERROR = "java/lang/InstantiationError";
    pub INTERNAL_ERROR = "java/lang/InternalError";
    pub LINKAGE_ERROR = "java/lang/LinkageError";
    pub NO_CLASS_DEF_FOUND_ERROR = "java/lang/NoClassDefFoundError";
    pub NO_SUCH_FIELD_ERROR = "java/lang/NoSuchFieldError";
    pub NO_SUCH_METHOD_ERROR = "java/lang/NoSuchMethodError";
    pub OUT_OF_MEMORY_ERROR = "java/lang/OutOfMemoryError";
    pub STACK_OVERFLOW_ERROR = "java/lang/StackOverflowError";
    pub UNSATISFIED_LINK_ERROR = "java/lang/UnsatisfiedLinkError";
    pub UNSUPPORTED_CLASS_VERSION_ERROR = "java/lang/UnsupportedClassVersionError";
    pub VERIFY_ERROR = "java/lang/VerifyError";
    pub VIRTUAL_MACHINE_ERROR = "java/lang/VirtualMachineError";
    pub ARITHMETIC_EXCEPTION = "java/lang/ArithmeticException";
    pub ARRAY_INDEX_OUT_OF_BOUNDS_EXCEPTION = "java/lang/ArrayIndexOutOfBoundsException";
    pub ARRAY_STORE_EXCEPTION = "java/lang/ArrayStoreException";
    pub CLASS_CAST_EXCEPTION = "java/lang/ClassCastException";
    pub CLASS_NOT_FOUND_EXCEPTION = "java/lang/ClassNotFoundException";
    pub CLONE_NOT_SUPPORTED_EXCEPTION = "java/lang/CloneNotSupportedException";
    pub ILLEGAL_ACCESS_EXCEPTION = "java/lang/IllegalAccessException";
    pub ILLEGAL_ARGUMENT_EXCEPTION = "java/lang/IllegalArgumentException";
    pub ILLEGAL_MONITOR_STATE_EXCEPTION = "java/lang/IllegalMonitorStateException";
    pub ILLEGAL_STATE_EXCEPTION = "java/lang/IllegalStateException";
    pub ILLEGAL_THREAD_STATE_EXCEPTION = "java/lang/IllegalThreadStateException";
    pub INDEX_OUT_OF_BOUNDS_EXCEPTION = "java/lang/IndexOutOfBoundsException";
    pub INSTANTIATION_EXCEPTION = "java/lang/InstantiationException";
    pub INTERRUPTED_EXCEPTION = "java/lang/InterruptedException";
    pub NEGATIVE_ARRAY_SIZE_EXCEPTION = "java/lang/NegativeArraySizeException";
    pub NULL_POINTER_EXCEPTION = "java/lang/NullPointerException";
    pub SECURITY_EXCEPTION = "java/lang/SecurityException";
    pub STRING_INDEX_OUT_OF_BOUNDS_EXCEPTION = "java/lang/StringIndexOutOfBoundsException";
    pub UNSUPPORTED_OPERATION_EXCEPTION = "java/lang/UnsupportedOperationException";
}

known_methods! {
    pub CLASS_LOADER_LOAD_CLASS = CLASS_LOADER."loadClass" "(Ljava/lang/String;)Ljava/lang/Class;";
    pub FINALIZER_REGISTER = FINALIZER."register" "(Ljava/lang/Object;)V";
    pub THREAD_RUN = THREAD."run" "()V";
    pub THREAD_EXIT = THREAD."exit" "()V";
    pub THREAD_DISPATCH_UNCAUGHT = THREAD."dispatchUncaughtException" "(Ljava/lang/Throwable;)V";
    pub THROWABLE_INIT_CAUSE = THROWABLE."initCause" "(Ljava/lang/Throwable;)Ljava/lang/Throwable;";
    pub THROWABLE_GET_STACK_TRACE = THROWABLE."getOurStackTrace" "()[Ljava/lang/StackTraceElement;";
}
