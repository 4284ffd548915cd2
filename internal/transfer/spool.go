package transfer

import (
	"bufio"
	"encoding/binary"
	"errors"
	"os"

	"github.com/storey/storey/internal/forum"
)

// spool keeps records' text in a temporary file, so that memory does not grow with it.
type spool struct {
	file    *os.File
	out     *bufio.Writer
	size    int64
	scratch []byte
}

// extent is where a record's text lies in the spool.
type extent struct {
	offset int64
	length int32
}

func newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "storey-import-*")
	if err != nil {
		return nil, err
	}
	// Where an open file can be unlinked, a killed import then leaves nothing behind.
	_ = os.Remove(file.Name())
	return &spool{file: file, out: bufio.NewWriterSize(file, 1<<16)}, nil
}

func (r *record) texts() []*string {
	return []*string{&r.Where, &r.Author.Name, &r.Author.URL, &r.Body, (*string)(&r.Status), &r.Title, &r.URL}
}

func (s *spool) put(r *record) (extent, error) {
	s.scratch = append(s.scratch[:0], r.Author.Key[:]...)
	for _, text := range r.texts() {
		s.scratch = append(binary.AppendUvarint(s.scratch, uint64(len(*text))), *text...)
	}
	at := extent{offset: s.size, length: int32(len(s.scratch))}
	s.size += int64(at.length)
	_, err := s.out.Write(s.scratch)
	return at, err
}

// get returns a record. It may be called concurrently once the spool has been flushed.
func (s *spool) get(e entry) (record, error) {
	raw := make([]byte, e.length)
	if _, err := s.file.ReadAt(raw, e.offset); err != nil {
		return record{}, err
	}
	r := record{Origin: e.origin, Parent: e.parent, CreatedAt: e.createdAt}
	r.Author.Key, raw = forum.Digest(raw), raw[len(r.Author.Key):]
	for _, text := range r.texts() {
		length, n := binary.Uvarint(raw)
		*text, raw = string(raw[n:n+int(length)]), raw[n+int(length):]
	}
	return r, nil
}

func (s *spool) close() error {
	err := s.file.Close()
	if removal := os.Remove(s.file.Name()); !errors.Is(removal, os.ErrNotExist) {
		err = errors.Join(err, removal)
	}
	return err
}
