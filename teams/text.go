package teams

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"reflect"
	"strings"
	"syscall"

	"github.com/tidwall/gjson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// maxFile bounds one file of a definition.
const maxFile = 1 << 20

// ReadText reads at most limit bytes of text as people save it, and returns UTF-8 with LF endings.
func ReadText(name string, r io.Reader, limit int) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(unicode.UTF8.NewDecoder())), int64(limit)+1))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(data) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d KiB", name, limit>>10)
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), nil
}

// readFile reads the file at path in fsys, which errors call name.
func readFile(fsys fs.FS, path, name string) ([]byte, error) {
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
	return ReadText(name, file, maxFile)
}

// DecodeJSON decodes one JSON value, with errors that give the line. If strict, an unknown key is
// an error: a misspelt "depends_on" would otherwise let a task start too early.
func DecodeJSON(name string, data []byte, into any, strict bool) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	if strict {
		decoder.DisallowUnknownFields()
	}
	at := func(offset int64, format string, args ...any) error {
		line := 1 + bytes.Count(data[:min(int(offset), len(data))], []byte("\n"))
		return fmt.Errorf("%s:%d: %s", name, line, fmt.Sprintf(format, args...))
	}
	err := decoder.Decode(into)
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return at(e.Offset-1, "not valid JSON: %v", e)
	}
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return at(e.Offset, "%s", mismatch(e))
	}
	switch {
	case errors.Is(err, io.EOF):
		return fmt.Errorf("%s is empty; it must hold a JSON object", name)
	case errors.Is(err, io.ErrUnexpectedEOF):
		return at(int64(len(data)), "not valid JSON: it ends too early")
	case err != nil:
		if key, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
			return at(int64(max(0, bytes.Index(data, []byte(key)))), "unknown key %s", key)
		}
		return fmt.Errorf("%s: %w", name, err)
	case len(bytes.TrimSpace(data[decoder.InputOffset():])) > 0:
		return at(decoder.InputOffset(), "more text follows the JSON value")
	}
	return nil
}

// DecodeRequest is a strict DecodeJSON for a file that a person wrote, which also refuses a repeated key.
func DecodeRequest(name string, data []byte, into any) error {
	if err := DecodeJSON(name, data, into, true); err != nil {
		return err
	}
	if key := repeatedKey(gjson.ParseBytes(data)); key.Exists() {
		return problem(name, 1+bytes.Count(data[:key.Index], []byte("\n")), "the key %q is given twice", key.Str)
	}
	return nil
}

// repeatedKey finds a key that an object has twice, in any letter case. The decoder would keep the last.
func repeatedKey(value gjson.Result) (found gjson.Result) {
	if value.Type != gjson.JSON {
		return found
	}
	seen := map[string]bool{}
	value.ForEach(func(key, inner gjson.Result) bool {
		name := strings.ToLower(key.Str)
		if found = key; !value.IsObject() || !seen[name] {
			seen[name], found = true, repeatedKey(inner)
		}
		return !found.Exists()
	})
	return found
}

func mismatch(e *json.UnmarshalTypeError) string {
	field := "the content"
	if e.Field != "" {
		field = fmt.Sprintf("%q", e.Field[strings.LastIndex(e.Field, ".")+1:])
	}
	return fmt.Sprintf("%s must be %s, not a JSON %s", field, kindName(e.Type), e.Value)
}

func kindName(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Slice:
		return "a list"
	case reflect.Struct, reflect.Map:
		return "an object"
	case reflect.Bool:
		return "true or false"
	case reflect.String:
		return "a string"
	case reflect.Int, reflect.Int64:
		return "a whole number with no point"
	default:
		return "a number"
	}
}

// readInside reads a file that goes into a prompt unasked. A link that leaves dir is refused, so a
// cloned repository cannot have other files sent to a model. A missing file is empty.
func readInside(dir, path string) (string, error) {
	root, err := os.OpenRoot(dir)
	var data []byte
	if err == nil {
		defer root.Close()
		data, err = readFile(root.FS(), path, path)
	}
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	return strings.TrimSpace(string(data)), err
}
