package registry

// tabledNodes is how many of the nodes nearest the root get a table. Nearly
// every step is taken from one of them.
const tabledNodes = 4096

// finder finds many literals in one pass over a text (Aho-Corasick). Edges are
// kept as lists, so that memory follows the literals' total length.
type finder struct {
	nodes    []finderNode // nodes[0] is the root
	literals int32
	// column numbers the bytes that occur in literals from 1; all others share 0.
	column  [256]int32
	columns int32
	// steps has a row for each tabled node: where each column leads, failures included.
	steps []int32
}

type finderNode struct {
	child, sibling int32
	fail           int32 // the longest proper suffix that is also a node
	output         int32 // the longest suffix, itself included, that is a literal
	literal        int32 // its number plus one, if a literal ends here
	row            int32 // its offset in steps, or -1
	label          byte
}

func newFinder() *finder { return &finder{nodes: []finderNode{{}}, columns: 1} }

func (f *finder) edge(from int32, label byte) int32 {
	child := f.nodes[from].child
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
	if f.column[label] == 0 {
		f.column[label] = f.columns
		f.columns++
	}
	id := int32(len(f.nodes))
	f.nodes = append(f.nodes, finderNode{label: label, sibling: f.nodes[parent].child, row: -1})
	f.nodes[parent].child = id
	return id
}

// link must run after the last add and before the first find. It goes breadth
// first, so a node's suffixes are always done before it.
func (f *finder) link() {
	f.steps = make([]int32, min(len(f.nodes), tabledNodes)*int(f.columns))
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
		if i < tabledNodes {
			f.tabulate(&f.nodes[parent], int32(i)*f.columns)
		}
	}
}

func (f *finder) tabulate(node *finderNode, offset int32) {
	row := f.steps[offset : offset+f.columns]
	copy(row, f.steps[f.nodes[node.fail].row:])
	for id := node.child; id != 0; id = f.nodes[id].sibling {
		row[f.column[f.nodes[id].label]] = id
	}
	node.row = offset
}

func (f *finder) step(at int32, label byte) int32 {
	for f.nodes[at].row < 0 {
		if next := f.edge(at, label); next != 0 {
			return next
		}
		at = f.nodes[at].fail
	}
	return f.steps[f.nodes[at].row+f.column[label]]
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
