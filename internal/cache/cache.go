// Package cache keeps otter's generic types out of other packages' structs.
package cache

// Cache is what Recourse uses of an *otter.Cache. Declare fields with it: a
// concrete one is compiled again, for seconds, in every package that can reach it.
type Cache[K comparable, V any] interface {
	GetIfPresent(key K) (V, bool)
	Set(key K, value V) (V, bool)
	Invalidate(key K) (V, bool)
}
