// Included by every generated Objective-C file. GCC's module format has no place for properties.
#ifdef __clang__
#define PROPERTY(name) @property(readonly) Number name;
#define DYNAMIC(name) @dynamic name;
#define CLASS_PROPERTY(name) @property(class, readonly) Number name;
#define CLASS_DYNAMIC(name) @dynamic(class) name;
#else
#define PROPERTY(name)
#define DYNAMIC(name)
#define CLASS_PROPERTY(name)
#define CLASS_DYNAMIC(name)
#endif

#if __has_attribute(objc_root_class)
#define ROOT_CLASS __attribute__((objc_root_class))
#else
#define ROOT_CLASS
#endif

#define KEPT __attribute__((used, noinline)) static

typedef __UINTPTR_TYPE__ Number;
