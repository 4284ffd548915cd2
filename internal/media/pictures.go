package media

import (
	"bytes"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"slices"

	"github.com/disintegration/imaging"
	_ "golang.org/x/image/webp" // registers the format

	"github.com/storey/storey/internal/forum"
)

// Limits on an upload. An animation's pixels are those of all its frames.
const (
	MaxBytes  = 15 << 20
	MaxPixels = 52_000_000
	maxFrames = 2000
)

// Size is one of the copies that are kept of an upload, and ends its address.
type Size string

// The sizes.
const (
	Full      Size = ""
	Thumbnail Size = "thumbnail"
	Avatar    Size = "avatar"
)

var sizes = []Size{Full, Thumbnail, Avatar}

// In pixels. A long screenshot has to stay readable, so height is hardly bounded.
const (
	fullWidth, fullHeight = 2560, 16_000
	thumbnailEdge         = 800
	avatarEdge            = 128
)

var (
	errNotAnImage = forum.Refuse(forum.Invalid, "invalid_image", "this cannot be read as a JPEG, PNG, GIF or still WebP image; try saving it again as JPEG or PNG")
	errTooLarge   = forum.Refuse(forum.Invalid, "image_too_large", "an image may have %d MiB and %d million pixels, counting each frame of an animation", MaxBytes>>20, MaxPixels/1_000_000)
)

// picture is an upload as it is kept: encoded afresh from its pixels, so that nothing else in the file survives.
type picture struct {
	format        string
	width, height int
	copies        map[Size][]byte
}

// formatOf returns that of one copy. Only the full one can move.
func formatOf(format string, size Size) string {
	if format == "gif" && size != Full {
		return "png"
	}
	return format
}

// inspect reads only the headers.
func inspect(data []byte) (format string, err error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || !slices.Contains([]string{"jpeg", "png", "gif", "webp"}, format) || config.Width < 1 || config.Height < 1 {
		return "", errNotAnImage
	}
	frames := 1
	if format == "gif" {
		frames = countFrames(data)
	}
	if frames > maxFrames || float64(config.Width)*float64(config.Height)*float64(frames) > MaxPixels {
		return "", errTooLarge
	}
	return format, nil
}

// countFrames walks a GIF's blocks without decompressing them, which the standard decoder cannot do.
func countFrames(data []byte) (frames int) {
	at := func(i int) int { return int(data[min(i, len(data)-1)]) }
	palette := func(flags int) int { return flags >> 7 * 3 << (flags&7 + 1) }
	for i := 13 + palette(at(10)); i < len(data) && (data[i] == ',' || data[i] == '!'); i++ {
		if data[i] == ',' {
			i, frames = i+9+palette(at(i+9)), frames+1
		}
		for i += 2; i < len(data) && data[i] != 0; {
			i += at(i) + 1
		}
	}
	return frames
}

func develop(data []byte, format string) (p picture, err error) {
	pixels, err := imaging.Decode(bytes.NewReader(data), imaging.AutoOrientation(true))
	if err != nil {
		return p, errNotAnImage
	}
	if format == "webp" {
		stretch(pixels)
	}
	if bounds := pixels.Bounds(); bounds.Dx() > fullWidth || bounds.Dy() > fullHeight {
		pixels = imaging.Fit(pixels, fullWidth, fullHeight, imaging.CatmullRom)
	}
	p = picture{format: format, width: pixels.Bounds().Dx(), height: pixels.Bounds().Dy(), copies: map[Size][]byte{}}
	if solid, knows := pixels.(interface{ Opaque() bool }); format == "webp" { // which Go cannot write
		p.format = map[bool]string{true: "jpeg", false: "png"}[knows && solid.Opaque()]
	}
	top := pixels
	if p.height > 3*p.width { // a long screenshot would be a sliver
		top = imaging.CropAnchor(pixels, p.width, p.width*3/2, imaging.Top)
	}
	thumbnail := imaging.Fit(top, thumbnailEdge, thumbnailEdge, imaging.CatmullRom)
	if thumbnail.Bounds().Empty() { // it is hundreds of times as wide as it is high
		thumbnail = imaging.CropCenter(pixels, thumbnailEdge, thumbnailEdge)
	}
	edge := min(p.width, p.height)
	avatar := imaging.Resize(imaging.CropCenter(pixels, edge, edge), avatarEdge, avatarEdge, imaging.CatmullRom)
	for size, scaled := range map[Size]image.Image{Full: pixels, Thumbnail: thumbnail, Avatar: avatar} {
		var out bytes.Buffer
		switch formatOf(p.format, size) {
		case "jpeg":
			err = jpeg.Encode(&out, scaled, &jpeg.Options{Quality: 85})
		case "png":
			err = png.Encode(&out, scaled)
		default:
			err = p.copyFrames(&out, data)
		}
		if p.copies[size] = out.Bytes(); err != nil {
			return p, errNotAnImage
		}
	}
	return p, nil
}

// stretch gives a lossy WebP the full range that Go takes it to have. It holds video's, in which white is 235.
func stretch(pixels image.Image) {
	planes, lossy := pixels.(*image.YCbCr)
	if translucent, is := pixels.(*image.NYCbCrA); is {
		planes, lossy = &translucent.YCbCr, true
	}
	if !lossy {
		return
	}
	for i, y := range planes.Y {
		planes.Y[i] = uint8(min(max((int(y)-16)*255/219, 0), 255))
	}
	for _, plane := range [][]uint8{planes.Cb, planes.Cr} {
		for i, c := range plane {
			plane[i] = uint8(min(max((int(c)-128)*255/224+128, 0), 255))
		}
	}
}

func (p *picture) copyFrames(out io.Writer, data []byte) error {
	frames, err := gif.DecodeAll(bytes.NewReader(data))
	if err != nil {
		return err
	}
	p.width, p.height = frames.Config.Width, frames.Config.Height
	return gif.EncodeAll(out, frames)
}
