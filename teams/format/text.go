package format

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"pimux/teams/internal/limit"
)

// ErrNotUTF8 comes with text in which some characters were replaced.
var ErrNotUTF8 = errors.New("it is not UTF-8; convert it, as with `iconv -f WINDOWS-1252 -t UTF-8`")

// ReadText reads at most limit bytes of text as people save it, and returns UTF-8 with LF endings.
// Text in an encoding that it cannot tell is an error, and comes with U+FFFD for each such character.
func ReadText(name string, r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d KiB", name, limit>>10)
	}
	data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
	line := 0
	for text := range bytes.Lines(data) {
		line++
		if !utf8.Valid(text) {
			return bytes.ToValidUTF8(data, []byte("\ufffd")), fmt.Errorf("%s:%d: %w", name, line, ErrNotUTF8)
		}
	}
	return data, nil
}

// ReadFile is ReadText for a regular file. It refuses a pipe or a device, which might never end.
func ReadFile(name, path string, limit int) ([]byte, error) {
	return readRegular(os.DirFS(filepath.Dir(path)), filepath.Base(path), name, limit)
}

// ReadDefinition reads the definition at path in fsys, which errors call name.
func ReadDefinition(fsys fs.FS, path, name string) ([]byte, error) {
	return readRegular(fsys, path, name, limit.FileSize)
}

func readRegular(fsys fs.FS, path, name string, limit int) ([]byte, error) {
	info, err := fs.Stat(fsys, path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	if !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s is not a regular file", name)
	}
	file, err := fsys.Open(path)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, errors.Unwrap(err))
	}
	defer file.Close()
	return ReadText(name, file, limit)
}

// ReadInside reads a file that goes into a prompt unasked. A link that leaves dir is refused, so a
// cloned repository cannot have other files sent to a model. A missing file is empty.
func ReadInside(dir, path string) (string, error) {
	root, err := openRoot(dir)
	var data []byte
	if err == nil {
		defer root.Close()
		data, err = ReadDefinition(root.FS(), path, path)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	if errors.Is(err, ErrNotUTF8) {
		err = nil // a charter with one wrong letter is better than none
	}
	return strings.TrimSpace(string(data)), err
}

// openRoot fails on a named pipe, where os.OpenRoot would wait for a writer.
func openRoot(dir string) (*os.Root, error) { return os.OpenRoot(dir + "/") }
