// Package lists has what the standard slices package lacks.
package lists

import "slices"

// Map gives what convert makes of each item, and nil for none.
func Map[T, U any](items []T, convert func(T) U) (converted []U) {
	for _, item := range items {
		converted = append(converted, convert(item))
	}
	return converted
}

// Find points to the first wanted item, in the list itself, or gives nil.
func Find[T any](items []T, wanted func(T) bool) *T {
	at := slices.IndexFunc(items, wanted)
	if at < 0 {
		return nil
	}
	return &items[at]
}

// AppendNew appends those of the items that the list does not have yet.
func AppendNew[T comparable](list []T, items ...T) []T {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
