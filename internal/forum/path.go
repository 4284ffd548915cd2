package forum

import "encoding/binary"

// Path places a comment in its post: one fixed-width segment (time, id) for each ancestor and one
// for itself. Byte order is therefore reading order, and for top-level comments it is time order.
type Path string

const segmentWidth = 16

// MaxDepth is the depth of the deepest reply. Top-level comments have depth 0.
const MaxDepth = 32

// Child returns the path of a reply to p, or of a top-level comment when p is empty.
func (p Path) Child(created Time, id ID) Path {
	var segment [segmentWidth]byte
	binary.BigEndian.PutUint64(segment[:], uint64(created)^1<<63) // times before 1970 sort first
	binary.BigEndian.PutUint64(segment[8:], uint64(id))
	return p + Path(segment[:])
}

// Depth is the number of ancestors.
func (p Path) Depth() int { return len(p)/segmentWidth - 1 }

// Ancestors returns their ids, root first.
func (p Path) Ancestors() []ID {
	ids := make([]ID, p.Depth())
	for i := range ids {
		ids[i] = ID(binary.BigEndian.Uint64([]byte(p[i*segmentWidth+8 : (i+1)*segmentWidth])))
	}
	return ids
}

// Root is the path of the top-level comment that p is, or is under.
func (p Path) Root() Path { return p[:segmentWidth] }

// End sorts after every descendant of p and before whatever follows them.
func (p Path) End() Path { return p + "\xff" }
