"""Runs inside a captured program, and tells the recorder of CuPy's and JAX's arrays.

It runs again whenever the program has loaded more libraries, so each hook leaves a mark.
"""

from __future__ import annotations

import ctypes
import functools
import re
import sys
import threading
import weakref
from collections.abc import Callable, Iterator, Sequence
from typing import Any

Tell = Callable[[str], None]

XLA_ARRAY = re.compile(r"\b([a-z]\w*)\[([\d,]*)\](?:\{([\d,]*)[^}]*\})?")
XLA_INSTRUCTION = re.compile(r"^\s*(?:ROOT )?%(\S+) = (.*?) ([a-z][\w-]*)\((.*?)\)", re.MULTILINE)


def layout_words(code: str, lengths: Sequence[int], strides: Sequence[int]) -> str:
    return " ".join(map(str, (code, len(lengths), *lengths, *strides)))


def xla_layout(kind: str, lengths_text: str, order_text: str) -> str:
    """From the parts of `bf16[4,8]{1,0}`, whose braces list the fastest axis first."""
    bits = re.search(r"\d+", kind)
    size = max(int(bits[0]) // 8, 1) if bits else 1
    letter = {"bf": "B", "pr": "b"}.get(kind[:2], kind[0].replace("s", "i"))
    code = f"{'u' if letter == 'f' and size == 1 else letter}{size}"
    lengths = [int(word) for word in lengths_text.split(",") if word]
    strides = [0] * len(lengths)
    for axis in [int(word) for word in order_text.split(",") if word] or range(len(lengths))[::-1]:
        strides[axis] = size
        size *= lengths[axis]
    return layout_words(code, lengths, strides)


def xla_kernels(program: str) -> Iterator[str]:
    """A fusion is a kernel of its name, which takes its operands and then its results."""
    arrays: dict[str, list[str]] = {}
    program = re.sub(r"/\*.*?\*/", "", program)
    for name, results, operation, operands in XLA_INSTRUCTION.findall(program):
        arrays[name] = [xla_layout(*parts) for parts in XLA_ARRAY.findall(results)]
        if operation in ("fusion", "custom-call"):
            taken = [it for word in re.findall(r"%([^\s,]+)", operands) for it in arrays[word]]
            every = taken + arrays[name]
            yield " ".join(("kernel", re.sub(r"\W", "_", name), str(len(every)), *every))


def hook_jax(compiler: Any, tell: Tell) -> None:
    original = compiler.compile_or_get_cached

    @functools.wraps(original)
    def compile_and_tell(*arguments: Any, **options: Any) -> Any:
        # XLA tries kernels out on random numbers, which are not the program's work.
        tell("compiling")
        try:
            executable = original(*arguments, **options)
        finally:
            tell("compiled")
        try:
            for module in executable.hlo_modules():
                for line in xla_kernels(module.to_string()):
                    tell(line)
        except (AttributeError, LookupError, RuntimeError):
            pass  # The sizes of its arrays are then guessed.
        return executable

    compiler.compile_or_get_cached = compile_and_tell
    tell("jax")


def hook_cupy(cupy: Any, tell: Tell) -> None:
    original = cupy.ndarray.__new__
    thread = threading.local()

    def tell_of(array: Any, address: int, size: int) -> None:
        code = "B2" if array.dtype.type.__name__ == "bfloat16" else array.dtype.str[1:]
        tell(f"array {address} {size} {layout_words(code, array.shape, array.strides)}")

    def after_allocation(_hook: Any, *, size: int, mem_size: int, mem_ptr: int, **_: int) -> None:
        thread.block = mem_ptr, mem_size
        array = thread.unfinished()
        if array is not None and array.data is None and array.nbytes == size:
            tell_of(array, mem_ptr, mem_size)
        else:
            tell(f"array {mem_ptr} {mem_size} ? 0")

    hook = type("Hook", (cupy.cuda.MemoryHook,), {"malloc_postprocess": after_allocation})

    def new_array(cls: type, *arguments: Any, **options: Any) -> Any:
        if not hasattr(thread, "unfinished"):
            thread.unfinished = lambda: None
            hook().__enter__()
        thread.block = None
        array = original(cls, *arguments, **options)
        # Some get their memory inside this call, and others right after it.
        if thread.block is None:
            thread.unfinished = weakref.ref(array)
        else:
            tell_of(array, *thread.block)
        return array

    cupy.ndarray.__new__ = staticmethod(new_array)


def install(address: int) -> None:
    function = ctypes.CFUNCTYPE(None, ctypes.c_char_p)(address)
    for name, needed, hook in (
        ("jax._src.compiler", "compile_or_get_cached", hook_jax),
        ("cupy", "get_default_memory_pool", hook_cupy),
    ):
        known = vars(sys.modules[name]) if name in sys.modules else {}
        if needed in known and "_voxscope_hooked" not in known:
            known["_voxscope_hooked"] = True
            hook(sys.modules[name], lambda line: function(line.encode()))
