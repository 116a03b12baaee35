// The runtime's call sites: real message expressions.
#include "app/selectors.m"
#include "app/sites.def"
#include "contender.h"

#define SEND(receiver, name, index) [(id)receiver name]
#if defined(__APPLE__)
#include <objc/message.h>
#define SEND_ANY(receiver, selector) ((method_body)objc_msgSend)(receiver, selector)
#elif defined(HAS_OBJC_MSGSEND)
uintptr_t send_any(void *receiver, const void *selector) __asm__("objc_msgSend");
#define SEND_ANY send_any
#else
method_body lookup(void *receiver, const void *selector) __asm__("objc_msg_lookup");
#define SEND_ANY(receiver, selector) lookup(receiver, selector)(receiver, selector)
#endif
#include "sites.inc"
