package forum

import (
	"crypto/sha256"
	"encoding/binary"
)

// Digest stands for a tuple of texts in a unique key, whatever their length, case or collation.
// The zero Digest means none.
type Digest [16]byte

// DigestOf hashes parts. Digests are stored, so the method must never change.
func DigestOf(parts ...string) Digest {
	buf := make([]byte, 0, 512)
	for _, part := range parts {
		buf = append(binary.AppendUvarint(buf, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(buf)
	return Digest(sum[:16])
}

// IsZero reports whether d is none.
func (d Digest) IsZero() bool { return d == Digest{} }

// Owner is the shard key of rows that belong to the digested name.
func (d Digest) Owner() ID { return ID(binary.BigEndian.Uint64(d[:]) >> 1) }
