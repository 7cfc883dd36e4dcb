package sanitize

import (
	"iter"
	"math/bits"
	"strings"
)

// A wordTable is a map that is built once and read for nearly every word of
// every text. Its keys are fixed, so it can use a far cheaper hash than Go's.
type wordTable[V any] struct {
	slots []wordSlot[V] // open addressing; a power of two, at most half full
}

type wordSlot[V any] struct {
	word  string
	value V
}

func newWordTable[W ~string, V any](entries map[W]V) *wordTable[V] {
	t := &wordTable[V]{slots: make([]wordSlot[V], 2<<bits.Len(uint(len(entries))))}
	for word, value := range entries {
		i := hashWord(string(word))
		for t.slot(i).word != "" {
			i++
		}
		*t.slot(i) = wordSlot[V]{string(word), value}
	}
	return t
}

func (t *wordTable[V]) slot(i uint) *wordSlot[V] { return &t.slots[i&uint(len(t.slots)-1)] }

// get returns the zero value for a word that is not in the table.
func (t *wordTable[V]) get(word string) V {
	for i := hashWord(word); ; i++ {
		if slot := t.slot(i); slot.word == "" || len(slot.word) == len(word) && slot.word[0] == word[0] && slot.word == word {
			return slot.value
		}
	}
}

func (t *wordTable[V]) all() iter.Seq2[string, V] {
	return func(yield func(string, V) bool) {
		for _, slot := range t.slots {
			if slot.word != "" && !yield(slot.word, slot.value) {
				return
			}
		}
	}
}

// hashWord reads only the ends of a word.
func hashWord(word string) uint {
	const goldenRatio = 0x9e3779b97f4a7c15
	var ends uint64
	if n := len(word); n >= 4 {
		ends = firstFour(word)<<32 | firstFour(word[n-4:])
	} else if n > 0 {
		ends = uint64(word[0])<<24 | uint64(word[n/2])<<16 | uint64(word[n-1])<<8
	}
	high, low := bits.Mul64(ends+uint64(len(word)), goldenRatio)
	return uint(high ^ low>>32)
}

func firstFour(s string) uint64 {
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

// A wordSet is a set of words.
type wordSet struct{ *wordTable[bool] }

// words makes a set of the words in a list, which has white space between them, and of those in other sets.
func words(list string, others ...wordSet) wordSet {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	for _, other := range others {
		for word := range other.all() {
			set[word] = true
		}
	}
	return wordSet{newWordTable(set)}
}

func (s wordSet) has(word string) bool { return s.get(word) }

// byWord turns lists of words into a table that gives each word's list.
func byWord[V comparable](lists map[V]string) *wordTable[V] {
	index := map[string]V{}
	for value, list := range lists {
		for word := range strings.FieldsSeq(list) {
			index[word] = value
		}
	}
	return newWordTable(index)
}

// A sieve knows words by their length and their first and last letters, in
// either case. It spares most words of a text even a wordTable's look-up.
type sieve [32][32]uint32

func sieveOf[V any](table *wordTable[V]) *sieve {
	s := new(sieve)
	for word := range table.all() {
		s[word[0]%32][word[len(word)-1]%32] |= 1 << (uint(len(word)) % 32)
	}
	return s
}

// mayHold reports false only if the word, which is not empty, is not in the table.
func (s *sieve) mayHold(word string) bool {
	return s[word[0]%32][word[len(word)-1]%32]&(1<<(uint(len(word))%32)) != 0
}
