#include "contender.h"

void touch(const void *bytes, size_t size)
{
    for (size_t offset = 0; offset < size; offset += 4096)
        (void)((const volatile char *)bytes)[offset];
}

#ifdef __APPLE__
#include <mach-o/dyld.h>

#define IN_SHARED_CACHE 0x80000000

void touch_new_images(void)
{
    static uint32_t done;
    for (; done < _dyld_image_count(); done++) {
        const struct mach_header_64 *header = (const void *)_dyld_get_image_header(done);
        if (!header || header->flags & IN_SHARED_CACHE)
            continue;
        const char *command = (const char *)(header + 1);
        for (uint32_t index = 0; index < header->ncmds; index++) {
            const struct segment_command_64 *segment = (const void *)command;
            if (segment->cmd == LC_SEGMENT_64 && segment->nsects > 0)
                touch((const char *)segment->vmaddr + _dyld_get_image_vmaddr_slide(done), segment->filesize);
            command += segment->cmdsize;
        }
    }
}
#else
#include <link.h>

static int touch_if_new(struct dl_phdr_info *image, size_t size __attribute__((unused)), void *context)
{
    static size_t done;
    size_t *seen = context;
    if (++*seen <= done)
        return 0;
    done = *seen;
    for (const ElfW(Phdr) *part = image->dlpi_phdr; part < image->dlpi_phdr + image->dlpi_phnum; part++)
        if (part->p_type == PT_LOAD && part->p_flags & PF_R)
            touch((const void *)(image->dlpi_addr + part->p_vaddr), part->p_filesz);
    return 0;
}

void touch_new_images(void)
{
    dl_iterate_phdr(touch_if_new, &(size_t){0});
}
#endif
