"""From a display's pixels, whatever their depth, to 8 bits a colour."""

from PIL import Image, ImageMath

Masks = tuple[int, int, int]
# The layouts that Pillow reads as they are, by the bits of a pixel and the masks of red, green and blue.
_PLAIN = {
    (32, (0xFF0000, 0xFF00, 0xFF)): "BGRX",
    (32, (0xFF, 0xFF00, 0xFF0000)): "RGBX",
    (24, (0xFF0000, 0xFF00, 0xFF)): "BGR",
    (24, (0xFF, 0xFF00, 0xFF0000)): "RGB",
}
_NUMBERS = {8: "I;8", 16: "I;16", 32: "I;32S"}


def to_rgb(
    pixels: bytes | memoryview, size: tuple[int, int], bits: int, masks: Masks, stride: int, direction: int = 1
) -> Image.Image:
    """A pixel is a little-endian number. A `direction` of -1 means that the last row comes first."""
    if layout := _PLAIN.get((bits, masks)):
        return Image.frombytes("RGB", size, pixels, "raw", layout, stride, direction)
    numbers = Image.frombytes("I", size, pixels, "raw", _NUMBERS[bits], stride, direction)
    return Image.merge("RGB", [_channel(numbers, mask) for mask in masks])


def _channel(numbers: Image.Image, mask: int) -> Image.Image:
    shift = (mask & -mask).bit_length() - 1
    most = mask >> shift
    scaled = ImageMath.lambda_eval(lambda given: ((given["n"] >> shift & most) * 255 + most // 2) / most, n=numbers)
    return scaled.convert("L")  # type: ignore[no-any-return]
