// Preloaded into KWin, this stands in for a graphics device on a machine that has none.
//
// KWin takes pictures only when it draws with OpenGL, and uses OpenGL only on a DRM device. Mesa can draw in software on
// any such device that allocates plain buffers. Here /dev/zero is that device: mapping it gives memory to draw in.
// What is drawn there is lost, which does no harm: no monitor shows it, and KWin draws each picture anew.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xf86drm.h>

// A buffer's handle is the descriptor of an empty file of its size.
#define HANDLES 4096
static ino_t files[HANDLES];

__attribute__((constructor)) static void keep_from_children(void) { unsetenv("LD_PRELOAD"); }

static ino_t file_of(int descriptor) {
    struct stat about;
    return fstat(descriptor, &about) ? 0 : about.st_ino;
}

static drmDevicePtr device(void) {
    static char *nodes[DRM_NODE_MAX] = {"/dev/zero", "", "/dev/zero"};
    static drmPlatformBusInfo bus = {"none"};
    drmDevicePtr made = calloc(1, sizeof *made);
    made->nodes = nodes;
    made->available_nodes = 1 << DRM_NODE_PRIMARY | 1 << DRM_NODE_RENDER;
    made->bustype = DRM_BUS_PLATFORM;
    made->businfo.platform = &bus;
    return made;
}

int drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int most) {
    if (devices && most)
        devices[0] = device();
    return 1;
}

int drmGetDevice2(int descriptor, uint32_t flags, drmDevicePtr *found) {
    *found = device();
    return 0;
}

static int answer(unsigned long request, void *argument) {
    struct drm_get_cap *cap = argument;
    struct drm_mode_create_dumb *buffer = argument;
    struct drm_prime_handle *shared = argument;
    switch (request) {
    case DRM_IOCTL_GET_CAP:
        cap->value = cap->capability == DRM_CAP_PRIME ? 3 : cap->capability == DRM_CAP_DUMB_BUFFER;
        return 0;
    case DRM_IOCTL_MODE_CREATE_DUMB:
        buffer->pitch = (buffer->width * buffer->bpp / 8 + 255) & ~255;
        buffer->size = (uint64_t)buffer->pitch * (buffer->height + 64);
        buffer->handle = memfd_create("buffer", MFD_CLOEXEC);
        if (buffer->handle >= HANDLES)
            break;
        files[buffer->handle] = file_of(buffer->handle);
        return ftruncate(buffer->handle, buffer->size);
    case DRM_IOCTL_MODE_MAP_DUMB:
        ((struct drm_mode_map_dumb *)argument)->offset = 0;
        return 0;
    case DRM_IOCTL_MODE_DESTROY_DUMB: {
        unsigned handle = ((struct drm_mode_destroy_dumb *)argument)->handle;
        if (handle >= HANDLES || !files[handle])
            break;
        files[handle] = 0;
        return close(handle);
    }
    case DRM_IOCTL_PRIME_HANDLE_TO_FD:
        return (shared->fd = fcntl(shared->handle, F_DUPFD_CLOEXEC, 0)) < 0 ? -1 : 0;
    case DRM_IOCTL_PRIME_FD_TO_HANDLE: {
        ino_t file = file_of(shared->fd);
        for (shared->handle = 0; file && shared->handle < HANDLES; shared->handle++)
            if (files[shared->handle] == file)
                return 0;
    }
    }
    errno = EINVAL;
    return -1;
}

int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    if (_IOC_TYPE(request) == DRM_IOCTL_BASE)
        return answer(request, argument);
    return ((int (*)(int, unsigned long, ...))dlsym(RTLD_NEXT, "ioctl"))(descriptor, request, argument);
}
