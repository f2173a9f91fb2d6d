package transcript

// skip leaves what is too short for the vector loop to skipWords.
func skip(a, b, c []byte, x, y, z byte) int {
	i := skipVectors(a, b, c, x, y, z)
	return i + skipWords(a[i:], b[i:], c[i:], x, y, z)
}

// skipVectors passes over blocks of 32 places without a match. With SSE2, which every amd64 has, it
// is several times as fast as skipWords, and that is what keeps a search near ripgrep's time.
//
//go:noescape
func skipVectors(a, b, c []byte, x, y, z byte) int
