// Linked into every ELF library. It runs after the loader's work, and before the runtime hears of the
// library.
void library_arrived(void);

__attribute__((constructor(101))) static void announce(void)
{
    library_arrived();
}
