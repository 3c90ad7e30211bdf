package verify

import "cmp"

// recentHashes remembers up to about a million programs, in constant memory.
type recentHashes []uint64

// newRecentHashes makes room for a campaign of that size, which is 0 if it is not known.
func newRecentHashes(programs int) recentHashes {
	const most, slotsForEach = 1 << 20, 16
	return make(recentHashes, min(slotsForEach*min(cmp.Or(programs, most), most), most))
}

func (r recentHashes) add(hash uint64) (isNew bool) {
	slot := &r[hash%uint64(len(r))]
	isNew, *slot = *slot != hash, hash
	return isNew
}
