"""Compiling the helpers of a kernel no further than they need.

Numba treats each function as one that Python might call: it optimises it with all that it calls, and makes machine
code of the whole. So a helper three calls down is compiled four times. Ours stop at LLVM's intermediate code, and only
the kernel that they end up in is optimised and made into machine code.
"""

from collections.abc import Callable
from functools import cache, wraps
from inspect import Parameter, signature
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import compiler, typed_passes, untyped_passes
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_machinery import PassManager
from numba.core.registry import cpu_target
from numba.extending import intrinsic


def helper(function: Callable[..., Any], forceinline: bool) -> Any:
    """What kernels call in place of the function. It is compiled once for each set of argument types."""

    @cache
    def compiled_for(kinds: tuple[Any, ...]) -> Any:
        flags = compiler.Flags()
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.error_model = "numpy"
        flags.forceinline = forceinline
        flags.nrt = False
        context = cpu_target.target_context
        library = _IntermediateCode(context.codegen(), function.__qualname__)
        typing = cpu_target.typing_context
        return compiler.compile_extra(typing, context, function, kinds, None, flags, {}, library, ShortPipeline)

    @wraps(function)
    def typed(_: Any, *kinds: Any) -> Any:
        compiled = compiled_for(tuple(map(types.unliteral, kinds)))

        def generate(context: Any, builder: Any, called: Any, values: Any) -> Any:
            context.add_linking_libs([compiled.library])
            return context.call_internal(builder, compiled.fndesc, called, values)

        return compiled.signature, generate

    own = signature(function)
    parameters = [Parameter("_", Parameter.POSITIONAL_ONLY), *own.parameters.values()]
    vars(typed)["__signature__"] = own.replace(parameters=parameters)
    return intrinsic(typed)


class _IntermediateCode(JITCodeLibrary):  # type: ignore[misc]
    """Numba's library of one function, which is only tidied, and is never given to the machine."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        """Its own helpers are inlined here, once, and not again at each place that it is called from."""
        passes = llvm.create_new_module_pass_manager()
        passes.add_always_inliner_pass()
        passes.add_global_dead_code_eliminate_pass()
        passes.add_sroa_pass()
        passes.add_simplify_cfg_pass()
        passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(self._final_module, self._codegen._pass_builder())

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _WholeRoutine(_IntermediateCode):
    """A routine with its helpers. They are made private, so that one that has been inlined leaves no copy."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if not function.is_declaration and not function.name.startswith("cfunc."):
                function.linkage = "internal"
        # Routines are branches and short loops. A higher level or vector loops would only take longer to compile.
        options = llvm.create_pipeline_tuning_options(speed_level=1)
        options.loop_vectorization = options.loop_unrolling = options.loop_interleaving = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)

    _finalize_final_module = JITCodeLibrary._finalize_final_module


class ShortPipeline(compiler.CompilerBase):  # type: ignore[misc]
    """Numba's passes, without those for closures, array expressions and other things that our code never uses."""

    def define_pipelines(self) -> list[Any]:
        if self.state.library is None:  # a helper comes with its own
            self.state.library = _WholeRoutine(self.state.targetctx.codegen(), "routine")
            self.state.library.enable_object_caching()
        passes = PassManager("short")
        for step in (
            untyped_passes.TranslateByteCode,
            untyped_passes.FixupArgs,
            untyped_passes.IRProcessing,
            untyped_passes.GenericRewrites,
            untyped_passes.ReconstructSSA,
            typed_passes.NopythonTypeInference,
            typed_passes.PreLowerStripPhis,
            typed_passes.IRLegalization,
            typed_passes.AnnotateTypes,
            typed_passes.NativeLowering,
            typed_passes.NoPythonBackend,
        ):
            passes.add_pass(step)
        passes.finalize()
        return [passes]
