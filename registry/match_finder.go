package registry

// finder finds many literals in one pass over a text (Aho-Corasick). Edges are
// kept as lists, not tables, so that memory follows the literals' total length.
type finder struct {
	nodes []finderNode // nodes[0] is the root
	// shallow has a full table of edges for the root and its children, where
	// most steps are taken and the lists would be longest.
	shallow  [][256]int32
	literals int32
}

type finderNode struct {
	child, sibling int32
	fail           int32 // the longest proper suffix that is also a node
	output         int32 // the longest suffix, itself included, that is a literal
	literal        int32 // its number plus one, if a literal ends here
	table          int16 // its index in shallow plus one, if it has a table
	label          byte
}

func newFinder() *finder {
	return &finder{nodes: []finderNode{{table: 1}}, shallow: make([][256]int32, 1)}
}

func (f *finder) edge(from int32, label byte) int32 {
	node := &f.nodes[from]
	if node.table != 0 {
		return f.shallow[node.table-1][label]
	}
	child := node.child
	for child != 0 && f.nodes[child].label != label {
		child = f.nodes[child].sibling
	}
	return child
}

// add returns the number of a literal, which must not be empty.
func (f *finder) add(literal string) int32 {
	var at int32
	for i := range len(literal) {
		next := f.edge(at, literal[i])
		if next == 0 {
			next = f.grow(at, literal[i])
		}
		at = next
	}
	if f.nodes[at].literal == 0 {
		f.literals++
		f.nodes[at].literal = f.literals
	}
	return f.nodes[at].literal - 1
}

func (f *finder) grow(parent int32, label byte) int32 {
	id, node := int32(len(f.nodes)), finderNode{label: label, sibling: f.nodes[parent].child}
	if parent == 0 {
		f.shallow = append(f.shallow, [256]int32{})
		node.table = int16(len(f.shallow))
	}
	f.nodes = append(f.nodes, node)
	f.nodes[parent].child = id
	if table := f.nodes[parent].table; table != 0 {
		f.shallow[table-1][label] = id
	}
	return id
}

// link must run after the last add and before the first find.
func (f *finder) link() {
	queue := make([]int32, 1, len(f.nodes))
	for i := 0; i < len(queue); i++ {
		parent := queue[i]
		for id := f.nodes[parent].child; id != 0; id = f.nodes[id].sibling {
			node := &f.nodes[id]
			if parent != 0 {
				node.fail = f.step(f.nodes[parent].fail, node.label)
			}
			if node.output = f.nodes[node.fail].output; node.literal != 0 {
				node.output = id
			}
			queue = append(queue, id)
		}
	}
}

func (f *finder) step(at int32, label byte) int32 {
	for {
		if next := f.edge(at, label); next != 0 || at == 0 {
			return next
		}
		at = f.nodes[at].fail
	}
}

// literalSet holds the numbers of the literals found in a text.
type literalSet struct {
	bits []uint64
	list []int32
}

func (s literalSet) has(literal int32) bool { return s.bits[literal/64]&(1<<(literal%64)) != 0 }

func (f *finder) newSet() literalSet {
	return literalSet{bits: make([]uint64, f.literals/64+1), list: make([]int32, 0, 32)}
}

func (s *literalSet) reset() {
	for _, literal := range s.list {
		s.bits[literal/64] = 0
	}
	s.list = s.list[:0]
}

// find adds the literals of text to found.
func (f *finder) find(text string, found *literalSet) {
	var at int32
	for i := range len(text) {
		at = f.step(at, text[i])
		for end := f.nodes[at].output; end != 0; end = f.nodes[f.nodes[end].fail].output {
			literal := f.nodes[end].literal - 1
			if found.has(literal) {
				break // and so were its suffixes
			}
			found.bits[literal/64] |= 1 << (literal % 64)
			found.list = append(found.list, literal)
		}
	}
}
