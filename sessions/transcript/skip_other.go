//go:build !amd64

package transcript

func skip(a, b, c []byte, x, y, z byte) int { return skipWords(a, b, c, x, y, z) }
