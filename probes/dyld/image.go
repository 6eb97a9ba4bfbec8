// Package dyld reads Mach-O files and predicts what macOS's loader would make of them.
package dyld

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/blacktop/go-macho"
	"github.com/blacktop/go-macho/types"
)

// ErrNotMachO marks a file of another kind.
var ErrNotMachO = errors.New("not a Mach-O file")

// Image is one architecture's part of a Mach-O file.
type Image struct {
	Path        string
	Arch        string
	MinOS       string // "" if it does not say
	InstallName string
	Rpaths      []string
	Libraries   []Library // in the order of their ordinals

	offset  int64    // of this part, in its file
	exports [2]int64 // offset and size of its export trie
	trie    []byte   // read when first needed
}

// Library is a dependency.
type Library struct {
	Name             string
	Weak, Reexported bool
}

func (l Library) isSystems() bool {
	return strings.HasPrefix(l.Name, "/usr/lib/") || strings.HasPrefix(l.Name, "/System/Library/")
}

// The symbol table is left unread: TensorFlow's holds millions of names.
var unneeded = []types.LoadCmd{types.LC_SYMTAB, types.LC_DYSYMTAB, types.LC_CODE_SIGNATURE, types.LC_FUNCTION_STARTS, types.LC_DATA_IN_CODE, types.LC_SEGMENT_SPLIT_INFO}

// Read reads the load commands of each architecture in a file.
func Read(path string) ([]*Image, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errors.Join(err, ErrNotMachO)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	offsets, err := sliceOffsets(file)
	var images []*Image
	for _, offset := range offsets {
		image := &Image{Path: path, offset: offset}
		if err := image.parse(file, image.describe); err != nil {
			return nil, err
		}
		images = append(images, image)
	}
	return images, err
}

// sliceOffsets finds the parts of a universal file, which go-macho would parse in full.
func sliceOffsets(file io.ReaderAt) ([]int64, error) {
	const mostSlices, entrySize = 8, 20 // a Java class has the same magic, and then a larger number
	var header [8 + mostSlices*entrySize]byte
	_, _ = file.ReadAt(header[:], 0)
	if magic := types.Magic(binary.LittleEndian.Uint32(header[:])); magic == types.Magic64 || magic == types.Magic32 {
		return []int64{0}, nil
	}
	count := int(binary.BigEndian.Uint32(header[4:]))
	if types.Magic(binary.BigEndian.Uint32(header[:])) != types.MagicFat || count < 1 || count > mostSlices {
		return nil, ErrNotMachO
	}
	offsets := make([]int64, count)
	for i := range offsets {
		offsets[i] = int64(binary.BigEndian.Uint32(header[8+i*entrySize+8:]))
	}
	return offsets, nil
}

// parse has go-macho read the image. Damage must be an error, whatever it does to the parser.
func (i *Image) parse(file *os.File, use func(*macho.File) error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = fmt.Errorf("%s is damaged: %w", i.Path, err)
		}
	}()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	size := info.Size() - i.offset
	parsed, err := macho.NewFile(io.NewSectionReader(file, i.offset, size), macho.FileConfig{LoadExcluding: unneeded})
	if err != nil {
		return err
	}
	for _, segment := range parsed.Segments() {
		if segment.Offset+segment.Filesz > uint64(size) {
			return errors.New("it is cut short")
		}
	}
	return use(parsed)
}

func (i *Image) describe(file *macho.File) error {
	i.Arch = cmp.Or(map[types.CPU]string{types.CPUArm64: "arm64", types.CPUAmd64: "x86_64"}[file.CPU], file.CPU.String())
	for _, command := range file.Loads {
		switch c := command.(type) {
		case *macho.BuildVersion:
			i.MinOS = cmp.Or(i.MinOS, c.Minos.String())
		case *macho.VersionMinMacOSX:
			i.MinOS = c.Version.String()
		case *macho.IDDylib:
			i.InstallName = c.Name
		case *macho.Rpath:
			i.Rpaths = append(i.Rpaths, c.Path)
		case *macho.LoadDylib:
			i.Libraries = append(i.Libraries, Library{Name: c.Name})
		case *macho.UpwardDylib:
			i.Libraries = append(i.Libraries, Library{Name: c.Name})
		case *macho.WeakDylib:
			i.Libraries = append(i.Libraries, Library{Name: c.Name, Weak: true})
		case *macho.ReExportDylib:
			i.Libraries = append(i.Libraries, Library{Name: c.Name, Reexported: true})
		case *macho.DyldExportsTrie:
			i.exports = [2]int64{int64(c.Offset), int64(c.Size)}
		case *macho.DyldInfoOnly:
			i.exports = [2]int64{int64(c.ExportOff), int64(c.ExportSize)}
		case *macho.DyldInfo:
			i.exports = [2]int64{int64(c.ExportOff), int64(c.ExportSize)}
		}
	}
	return nil
}

// For gives the image of an architecture, or nil.
func For(images []*Image, arch string) *Image {
	if at := slices.IndexFunc(images, func(i *Image) bool { return i.Arch == arch }); at >= 0 {
		return images[at]
	}
	return nil
}

// StandsAlone reports whether it needs only the system's libraries, and so loads from any folder.
func (i *Image) StandsAlone() bool {
	return !slices.ContainsFunc(i.Libraries, func(l Library) bool { return !l.isSystems() })
}

// RepeatsAnRpath reports what macOS 15.4 began to refuse.
func (i *Image) RepeatsAnRpath() bool {
	return len(slices.Compact(slices.Sorted(slices.Values(i.Rpaths)))) < len(i.Rpaths)
}
