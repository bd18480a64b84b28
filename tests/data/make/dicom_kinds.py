"""DICOM beyond a plain series."""

import imagecodecs
import jpeg_ls
import numpy as np
import pydicom
from common import BASE, FRAMES, LPS, OUT, dicom_item, expect, refused, write_dicom_file
from pydicom import uid
from pydicom.encaps import encapsulate

UPRIGHT = {"ImageOrientationPatient": [1, 0, 0, 0, 1, 0], "PixelSpacing": [0.5, 0.5]}
GEOMETRY = ([0.5, 0.5, 2], "mm", LPS @ np.diag([0.5, 0.5, 2, 1]))
RGB = np.stack([BASE, BASE + 100, 255 - BASE], -1).astype("u1")


def save(
    name,
    pixels,
    syntax=uid.ExplicitVRLittleEndian,
    shape=BASE.shape,
    bits=(16, 16),
    signed=False,
    tag="PixelData",
    **fields,
):
    item = dicom_item(SOPClassUID=uid.EnhancedMRImageStorage, SOPInstanceUID="2.25.1")
    item.NumberOfFrames, item.Rows, item.Columns = shape[:3]
    item.SamplesPerPixel = 3 if len(shape) == 4 else 1
    item.PhotometricInterpretation = "RGB" if len(shape) == 4 else "MONOCHROME2"
    item.BitsAllocated, item.BitsStored = bits
    item.HighBit, item.PixelRepresentation = bits[1] - 1, int(signed)
    item.update({tag: pixels, **fields})
    item.file_meta = pydicom.dataset.FileMetaDataset()
    item.file_meta.TransferSyntaxUID = syntax
    if syntax.is_compressed:
        item[tag].VR, item[tag].is_undefined_length = "OB", True
    item.save_as(OUT / name, enforce_file_format=True)


def write_signs():
    values = (BASE * 30 - 1700).astype("i2")
    low = (values & 0xFFF).astype("u2")
    twelve = {"bits": (16, 12), "signed": True}
    codecs = {
        "jls": (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        "jpeg": (
            uid.JPEGLosslessSV1,
            lambda a: imagecodecs.jpeg8_encode(a, lossless=True, bitspersample=12),
        ),
        "j2k": (
            uid.JPEG2000Lossless,
            lambda a: imagecodecs.jpeg2k_encode(
                a, codecformat="j2k", bitspersample=12, reversible=True
            ),
        ),
    }
    for name, (syntax, encode) in codecs.items():
        # Each frame in two fragments, with and without a table of offsets.
        pixels = encapsulate([bytes(encode(frame)) for frame in low], 2, has_bot=name == "jls")
        save(f"signed-{name}.dcm", pixels, syntax, **twelve)
    signed = [bytes(codecs["j2k"][1](frame)) for frame in values]
    save("signed-j2k-own.dcm", encapsulate(signed), uid.JPEG2000Lossless, **twelve)
    about = {
        "rows": 6,
        "columns": 7,
        "number_of_frames": 1,
        "samples_per_pixel": 1,
        "bits_allocated": 16,
    }
    about |= {
        "bits_stored": 16,
        "pixel_representation": 0,
        "photometric_interpretation": "MONOCHROME2",
    }
    rle = [
        pydicom.pixels.encoders.RLELosslessEncoder.encode(frame | 0x5000, **about) for frame in low
    ]
    save("signed-rle.dcm", encapsulate(rle), uid.RLELossless, **twelve)
    save("signed-overlay.dcm", (low | 0x5000).tobytes(), uid.ImplicitVRLittleEndian, **twelve)
    save("signed-high.dcm", (low << 4 | 3).tobytes(), HighBit=15, **twelve)
    save("signed-big.dcm", low.astype(">u2").tobytes(), uid.ExplicitVRBigEndian, **twelve)
    save("signed-deflated.dcm", low.tobytes(), uid.DeflatedExplicitVRLittleEndian, **twelve)
    for name in (*codecs, "j2k-own", "rle", "overlay", "high", "big", "deflated"):
        expect(f"signed-{name}.dcm", values, "int16")
    narrow = [bytes(imagecodecs.jpegls_encode(frame)) for frame in BASE.astype("u1")]
    save("narrow.dcm", encapsulate(narrow), uid.JPEGLSLossless, bits=(16, 8))
    expect("narrow.dcm", BASE, "uint16")
    save("wrong-size.dcm", encapsulate(narrow), uid.JPEGLSLossless, (5, 8, 7), (8, 8))
    refused("wrong-size.dcm", "inconsistent")


def write_pixel_types():
    mask = BASE > 50
    save("bits.dcm", np.packbits(mask, bitorder="little").tobytes(), bits=(1, 1))
    expect("bits.dcm", mask, "uint8")
    save("doubles.dcm", (BASE / 7).tobytes(), bits=(64, 64), tag="DoubleFloatPixelData")
    expect("doubles.dcm", BASE / 7, "float64")
    table = np.arange(80, dtype="u2") ** 2
    item = pydicom.Dataset()
    item.add_new("LUTDescriptor", "SS", [80, -40, 16])
    item.add_new("LUTData", "OW", table.tobytes())
    save("table.dcm", (BASE - 56).astype("i2").tobytes(), signed=True, ModalityLUTSequence=[item])
    expect("table.dcm", table[np.clip(BASE - 16, 0, 79)], "uint16")
    mapping = dicom_item(RealWorldValueSlope=3.0, RealWorldValueIntercept=0.0)
    save("mapped.dcm", BASE.astype("u2").tobytes(), RealWorldValueMappingSequence=[mapping])
    expect("mapped.dcm", BASE, "uint16", notices=["real-world"])
    save("film.dcm", BASE.astype("u2").tobytes(), PhotometricInterpretation="MONOCHROME1")
    expect("film.dcm", BASE, "uint16", notices=["inverted"])


def write_colours():
    planes = np.moveaxis(RGB, -1, 0)[:, None]
    colour = {"shape": RGB.shape, "bits": (8, 8)}
    save("planar.dcm", np.moveaxis(RGB, -1, 1).tobytes(), PlanarConfiguration=1, **colour)
    about = {
        "rows": 6,
        "columns": 7,
        "number_of_frames": 1,
        "samples_per_pixel": 3,
        "bits_allocated": 8,
        "planar_configuration": 0,
    }
    about |= {"bits_stored": 8, "pixel_representation": 0, "photometric_interpretation": "RGB"}
    codecs = {
        "rle": (
            uid.RLELossless,
            lambda a: pydicom.pixels.encoders.RLELosslessEncoder.encode(a, **about),
        ),
        "jls": (uid.JPEGLSLossless, imagecodecs.jpegls_encode),
        "jls-planes": (
            uid.JPEGLSLossless,
            lambda a: jpeg_ls.encode_array(np.moveaxis(a, -1, 0).copy(), interleave_mode=0),
        ),
        "j2k": (
            uid.JPEG2000Lossless,
            lambda a: imagecodecs.jpeg2k_encode(a, codecformat="j2k", reversible=True),
        ),
    }
    for name, (syntax, encode) in codecs.items():
        pixels = encapsulate([bytes(encode(frame)) for frame in RGB])
        save(f"colour-{name}.dcm", pixels, syntax, PlanarConfiguration=int(name == "rle"), **colour)
        expect(f"colour-{name}.dcm", planes, "uint8")
    expect("planar.dcm", planes, "uint8")
    pairs = RGB[:, :, :6].reshape(5, 6, 3, 6)[..., [0, 3, 1, 2]]
    save(
        "subsampled.dcm",
        pairs.tobytes(),
        shape=(5, 6, 6, 3),
        bits=(8, 8),
        PhotometricInterpretation="YBR_FULL_422",
    )
    full = pairs[..., [0, 2, 3, 1, 2, 3]].reshape(5, 6, 6, 3)
    expect("subsampled.dcm", np.moveaxis(full, -1, 0)[:, None], "uint8", notices=["Cb and Cr"])


def write_frames():
    detector = dicom_item(
        ImagePositionPatient=[0, 0, 8], ImageOrientationPatient=[1, 0, 0, 0, 1, 0]
    )
    gated = {"ImageType": ["ORIGINAL", "PRIMARY", "RECON GATED TOMO"], "PixelSpacing": [0.5, 0.5]}
    gated |= {"SliceVector": [1, 2, 3, 4, 5] * 2, "TimeSlotVector": [1] * 5 + [2] * 5}
    save(
        "gated.dcm",
        FRAMES[:, ::-1].astype("u2").tobytes(),
        shape=(10, 6, 7),
        SpacingBetweenSlices=-2,
        DetectorInformationSequence=[detector],
        **gated,
    )
    expect("gated.dcm", FRAMES, "uint16", *GEOMETRY)
    save("cine.dcm", BASE.astype("u2").tobytes(), FrameIncrementPointer=0x00181063, FrameTime=40)
    expect("cine.dcm", BASE, "uint16", notices=["--axes tyx"])
    expect("cine.dcm", BASE[:, None], "uint16", options=["--axes", "tyx"])


def series(folder, heights, values=BASE, start=0, number=7, **fields):
    for i, (z, plane) in enumerate(zip(heights, values, strict=False), start):
        place = {**UPRIGHT, "ImagePositionPatient": [0, 0, z], **fields}
        write_dicom_file(OUT / folder / f"{i}.dcm", number, plane, **place)


def write_series():
    even = range(0, 10, 2)
    series("phases", even, AcquisitionNumber=1)
    series("phases", range(1, 7, 2), BASE + 1, 5, AcquisitionNumber=2)
    refused("phases", "acquisition 2, 3 images")
    expect("phases/1.dcm", BASE, "int16", *GEOMETRY, notices=["2 stacks"])
    expect("phases", BASE, "int16", *GEOMETRY, dataset="2.25.7")
    series("interleaved", even[::2], BASE[::2], Modality="MR", AcquisitionNumber=1)
    series("interleaved", even[1::2], BASE[1::2], 3, Modality="MR", AcquisitionNumber=2)
    expect("interleaved", BASE, "int16", *GEOMETRY, notices=["in turn"])
    series("triggered", even, BASE + 1, TriggerTime=400)
    series("triggered", even, BASE, 5, TriggerTime=20)
    expect("triggered", FRAMES, "int16", *GEOMETRY)
    series("mixed", even[:4])
    series("mixed", [8], BASE[4:], 4, PixelSpacing=[0.7, 0.7])
    refused("mixed", "pixels of 0.7 × 0.7 mm, 1 image")
    expect("mixed/1.dcm", BASE[:4], "int16", *GEOMETRY, notices=["2 stacks"])
    series("drifting", [0, 1.9, 3.8, 5.9, 8])
    expect("drifting", BASE, "int16", *GEOMETRY, notices=["uneven"])
    series("rounded", [0, 2.04, 3.96, 6, 8])
    expect("rounded", BASE, "int16", *GEOMETRY)

    series("crowded", even)
    write_dicom_file(
        OUT / "crowded/dose report.dcm",
        8,
        BASE[0, :3],
        SOPClassUID=uid.SecondaryCaptureImageStorage,
    )
    save("crowded/packed.dcm", bytes(315), bits=(12, 12), SeriesInstanceUID="2.25.9")
    save("crowded/video.dcm", encapsulate([b"ab"]), uid.MPEG2MPML, SeriesInstanceUID="2.25.10")
    save("crowded/spectrum.dcm", bytes(8), tag="SpectroscopyData", SeriesInstanceUID="2.25.7")
    expect("crowded", BASE, "int16", *GEOMETRY, notices=["2 series", "packed.dcm and 1 more"])
    expect("crowded/3.dcm", BASE, "int16", *GEOMETRY)
