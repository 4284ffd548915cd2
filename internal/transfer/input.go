package transfer

import (
	"archive/zip"
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/gzip"

	"github.com/storey/storey/internal/forum"
)

// Progress starts a stage of total units, and returns the function that counts units as done.
type Progress func(stage string, total int64) (advance func(int64))

// ReadOptions say how to read an input.
type ReadOptions struct {
	// Source names the site in place of the address in the file. Records of one source are matched by id.
	Source   string
	Progress Progress
}

// The stages of an import.
const (
	Reading = "reading" // in bytes
	Writing = "writing" // in records
)

// Read parses a file, or the exports in a folder or zip archive. Each may be compressed with gzip.
func Read(ctx context.Context, name string, options ReadOptions) (*Plan, error) {
	spool, err := newSpool()
	if err != nil {
		return nil, err
	}
	plan := &Plan{spool: spool, seen: map[forum.Digest]*thread{}, report: newReport()}
	if err := plan.read(ctx, name, options); err != nil {
		return nil, errors.Join(err, plan.Close())
	}
	for _, t := range plan.threads {
		plan.report.Comments.skip(skipRepeated, t.arrange())
	}
	return plan, nil
}

// member is one file of an input.
type member struct {
	name string
	size int64
	open func() (fs.File, error)
}

func (p *Plan) read(ctx context.Context, name string, options ReadOptions) error {
	info, err := os.Stat(name)
	if err != nil {
		return err
	}
	members := []member{{filepath.Base(name), info.Size(), func() (fs.File, error) { return os.Open(name) }}}
	if info.IsDir() {
		members, err = exportsIn(os.DirFS(name))
	} else if archive, notZip := zip.OpenReader(name); notZip == nil {
		defer archive.Close()
		members, err = exportsIn(archive)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	var total int64
	for _, m := range members {
		total += m.size
	}
	advance := options.Progress(Reading, total)
	for _, m := range members {
		if err := p.readMember(ctx, m, options.Source, advance); err != nil {
			return fmt.Errorf("%s: %w", forum.OneLine(m.name), err)
		}
	}
	return p.spool.out.Flush()
}

// exportsIn passes over hidden files, such as those that macOS adds to an archive.
func exportsIn(folder fs.FS) ([]member, error) {
	var members []member
	err := fs.WalkDir(folder, ".", func(name string, file fs.DirEntry, err error) error {
		if err != nil || file.IsDir() || strings.HasPrefix(file.Name(), ".") {
			return err
		}
		if ext := path.Ext(strings.TrimSuffix(strings.ToLower(name), ".gz")); ext != ".xml" && ext != ".wxr" {
			return nil
		}
		info, err := file.Info()
		if err == nil {
			members = append(members, member{name, info.Size(), func() (fs.File, error) { return folder.Open(name) }})
		}
		return err
	})
	if err == nil && len(members) == 0 {
		err = errors.New("it holds no .xml file")
	}
	return members, err
}

func (p *Plan) readMember(ctx context.Context, m member, source string, advance func(int64)) error {
	file, err := m.open()
	if err != nil {
		return err
	}
	defer file.Close()
	buffered := bufio.NewReaderSize(watchedReader{ctx, file, advance}, 1<<16)
	var content io.Reader = buffered
	switch magic, _ := buffered.Peek(4); { // a failure comes again with the first read
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		if content, err = gzip.NewReader(buffered); err != nil {
			return err
		}
	case len(magic) == 0 && m.size == 0:
		return errors.New("the file is empty")
	case bytes.Equal(magic, []byte("PK\x03\x04")):
		return errors.New("this zip archive is damaged or incomplete")
	}
	return readWordPress(newDocument(m.name, content), p, source)
}

// watchedReader reports progress, and stops when its context ends.
type watchedReader struct {
	ctx     context.Context
	source  io.Reader
	advance func(int64)
}

func (r watchedReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	n, err := r.source.Read(p)
	r.advance(int64(n))
	return n, err
}
