"""What the recorder reads from XLA's programs."""

import runpy
from pathlib import Path

HOOKS = runpy.run_path(str(Path(__file__).parents[2] / "capture/recorder/pools/python_hooks.py"))


def test_a_fusion_takes_its_operands_and_then_its_results():
    program = """
ENTRY %main.3 (x.1: f32[2,3], n: s32[]) -> (bf16[3,2], pred[4]) {
  %x.1 = f32[2,3]{1,0} parameter(0), metadata={op_name="x"}
  %n = s32[] parameter(1)
  %pair-fusion.2 = (bf16[3,2]{0,1}, /*index=1*/pred[4]{0}) fusion(%x.1, %n), kind=kLoop, calls=%f
  ROOT %first = bf16[3,2]{0,1} get-tuple-element(%pair-fusion.2), index=0
}"""
    assert list(HOOKS["xla_kernels"](program)) == [
        "kernel pair_fusion_2 4 f4 2 2 3 12 4 i4 0 B2 2 3 2 2 6 b1 1 4 1"
    ]
