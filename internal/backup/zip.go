// Package backup writes a whole site to one file and brings it back: as an export, which any database
// can take, or as a copy of an SQLite data folder.
package backup

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/flate"

	"github.com/storey/storey/internal/forum"
	"github.com/storey/storey/internal/media"
)

// manifestName is the member that says what a file is.
const manifestName = "storey.json"

// The formats, and the newest version of each.
const (
	exportFormat, exportVersion = "storey-export", 1
	backupFormat, backupVersion = "storey-backup", 1
)

type manifest struct {
	Format    string     `json:"format"`
	Version   int        `json:"version"`
	ID        string     `json:"id"`
	CreatedAt forum.Time `json:"created_at"`
	// Counts are of an export's rows by type, and of a backup's files.
	Counts map[string]int `json:"counts"`
}

// packer writes the members of a zip file.
type packer struct {
	*zip.Writer
	manifest
}

func (p *packer) member(name string, method uint16) (io.Writer, error) {
	header := &zip.FileHeader{Name: name, Method: method, Modified: p.CreatedAt.Go()}
	header.SetMode(0o600)
	return p.CreateHeader(header)
}

func (p *packer) copy(name string, method uint16, content io.Reader) error {
	w, err := p.member(name, method)
	if err == nil {
		_, err = io.Copy(w, content)
	}
	return err
}

// partial starts the names of what is being written beside path.
func partial(path string) string { return "." + filepath.Base(path) + ".partial-" }

// pack gives the file its name only once it is whole and on the disk. fill gets a scratch folder beside it.
func pack(path, format string, version int, fill func(p *packer, scratch string) error) error {
	dir := filepath.Dir(path)
	if err := removeAll(dir, starting(partial(path))); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, partial(path))
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	whole := filepath.Join(scratch, "zip")
	err = writeFile(whole, func(file io.Writer) error {
		p := &packer{zip.NewWriter(file), manifest{format, version, rand.Text(), forum.Now(), map[string]int{}}}
		p.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) { return flate.NewWriter(w, flate.DefaultCompression) })
		if err := fill(p, scratch); err != nil {
			return err
		}
		encoded, err := json.MarshalIndent(p.manifest, "", "  ")
		return cmp.Or(err, p.copy(manifestName, zip.Deflate, bytes.NewReader(encoded)), p.Close())
	})
	if err == nil {
		err = os.Rename(whole, path)
	}
	return cmp.Or(err, media.SyncFolder(dir))
}

func starting(prefix string) func(string) bool {
	return func(name string) bool { return strings.HasPrefix(name, prefix) }
}

// removeAll deletes what a killed run left.
func removeAll(dir string, leftOver func(name string) bool) error {
	entries, err := os.ReadDir(dir)
	for i := 0; i < len(entries) && err == nil; i++ {
		if leftOver(entries[i].Name()) {
			err = os.RemoveAll(filepath.Join(dir, entries[i].Name()))
		}
	}
	return err
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return cmp.Or(write(file), file.Sync(), file.Close())
}

// File is an export or a backup that is open for reading.
type File struct {
	fs.FS
	io.Closer
	manifest
}

// ErrForeign means that a file is neither.
var ErrForeign = errors.New("this is not a whole export or backup of Storey's")

// Open opens one, or a folder that it was unpacked into.
func Open(path string) (*File, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	f := &File{FS: os.DirFS(path), Closer: io.NopCloser(nil)}
	if !info.IsDir() {
		archive, err := zip.OpenReader(path)
		if err != nil {
			return nil, ErrForeign
		}
		f.FS, f.Closer = archive, archive
	}
	if err := f.readManifest(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (f *File) readManifest() error {
	member, err := f.Open(manifestName)
	if err != nil {
		return ErrForeign
	}
	defer member.Close()
	if err := json.NewDecoder(io.LimitReader(member, 1<<20)).Decode(&f.manifest); err != nil {
		return fmt.Errorf("its %s is damaged: %w", manifestName, err)
	}
	switch newest := map[string]int{exportFormat: exportVersion, backupFormat: backupVersion}[f.Format]; {
	case newest == 0:
		return ErrForeign
	case f.Version > newest:
		return fmt.Errorf("its format is version %d and this Storey knows up to %d: run a newer release", f.Version, newest)
	default:
		return nil
	}
}
