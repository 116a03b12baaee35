// The call sites, for the runtime and the models alike. After its send, a site reads the next call, and
// branches straight to one of its commonest successors if it can. The includer defines SEND(receiver, name,
// index) for a site with a selector of its own, and SEND_ANY(receiver, selector) for all the others.

#define SITE(number, name, index, successors) \
    site_##number: sum += SEND(call->receiver, name, index); NEXT successors goto any_site;
#define THEN(number) if (call->site == number) goto site_##number;
#define NEXT if (__builtin_expect(order == end, 0)) return sum; call = &calls[*order++];
#define CASE(number, name, index, successors) case number: goto site_##number;

uintptr_t send_from_sites(const struct call *calls, const uint32_t *order, size_t count)
{
    const uint32_t *end = order + count;
    const struct call *call;
    uintptr_t sum = 0;
    for (;;) {
        NEXT
    any_site:
        switch (call->site) {
            SITES(CASE)
        }
        sum += SEND_ANY(call->receiver, selectors[call->selector]);
    }
    SITES(SITE)
}
