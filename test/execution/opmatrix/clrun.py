"""Runs SPIR-V kernels on an OpenCL device. It needs pyopencl.

It reads jobs from standard input, one on a line, as vkrun.cpp does:

    MODULE.spv ENTRY GX GY GZ IN:OUT IN:OUT ...

The n-th pair is argument n of the kernel, if it has that many: a buffer that is filled from the
file IN and afterwards written to the file OUT. GX, GY and GZ count workgroups, whose size the
module states. The line "info" asks for the device's name. Each job gets one answer line, which
starts with "ok" or "error". If the driver crashes, so does this process.
"""

import sys
from pathlib import Path

import pyopencl as cl


def run(queue, module, entry, gx, gy, gz, *pairs):
    program = cl.Program(queue.context, Path(module).read_bytes()).build()
    kernel = cl.Kernel(program, entry)
    local = kernel.get_work_group_info(
        cl.kernel_work_group_info.COMPILE_WORK_GROUP_SIZE, queue.device
    )
    files = [[Path(name) for name in pair.split(":")] for pair in pairs]
    contents = [bytearray(source.read_bytes()) for source, _ in files]
    buffers = [cl.Buffer(queue.context, cl.mem_flags.COPY_HOST_PTR, hostbuf=c) for c in contents]
    for n, buffer in enumerate(buffers[: kernel.num_args]):
        kernel.set_arg(n, buffer)
    items = [int(groups) * size for groups, size in zip((gx, gy, gz), local)]
    cl.enqueue_nd_range_kernel(queue, kernel, items, local)
    for (_, target), content, buffer in zip(files, contents, buffers):
        cl.enqueue_copy(queue, content, buffer)
        target.write_bytes(content)


def main():
    queue = cl.CommandQueue(cl.create_some_context(interactive=False))
    for job in sys.stdin:
        if job.strip() == "info":
            print("ok", queue.device.name, queue.device.platform.version, flush=True)
            continue
        try:
            run(queue, *job.split())
            print("ok", flush=True)
        except cl.Error as error:
            print("error", " ".join(str(error).split())[-600:], flush=True)


if __name__ == "__main__":
    main()
