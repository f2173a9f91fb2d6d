package scripted

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ContextWindow is that of every model, in tokens.
const ContextWindow = 200_000

// Pi knows the model as Provider/ID. It uses DefaultID unless told to use OtherID.
const (
	Provider  = "scripted"
	DefaultID = "scripted-model"
	OtherID   = "other-model"
)

// WriteConfig makes dir a Pi config folder (PI_CODING_AGENT_DIR) whose only provider is this model, in the Chat format.
// Pi starts quietly there, and gives a failed request two quick retries.
func (m *Model) WriteConfig(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return errors.Join(
		m.WriteProvider(dir, Provider, Chat),
		writeJSON(filepath.Join(dir, "settings.json"), object{
			"defaultProvider": Provider, "defaultModel": DefaultID, "quietStartup": true,
			"retry": object{"maxRetries": 2, "baseDelayMs": 10},
		}),
	)
}

// WriteProvider adds a provider to a Pi config folder, or replaces the one of that name. It has both model ids.
func (m *Model) WriteProvider(dir, name string, format Format) error {
	protocol, known := protocols[format]
	if !known {
		return fmt.Errorf("there is no format %q; the formats are %q", format, Formats)
	}
	var models []object
	for _, id := range []string{DefaultID, OtherID} {
		models = append(models, object{
			"id": id, "reasoning": true, "input": []string{"text", "image"}, "contextWindow": ContextWindow, "maxTokens": 16_000,
			"cost": object{"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 3.75}, // dollars per million tokens
		})
	}
	provider := protocol.declaration()
	provider["baseUrl"] = fmt.Sprintf("%s/%s/%s", m.url, name, format)
	provider["apiKey"] = "none"
	provider["models"] = models

	path := filepath.Join(dir, "models.json")
	config := map[string]object{"providers": {}}
	if err := readJSON(path, &config); err != nil {
		return err
	}
	config["providers"][name] = provider
	return writeJSON(path, config)
}

// writeExtension installs an extension for every Pi that uses the config folder.
func writeExtension(dir, name, source string) error {
	folder := filepath.Join(dir, "extensions")
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(folder, name+".js"), []byte(source), 0o600)
}

// readJSON leaves v as it is when there is no such file.
func readJSON(path string, v any) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return json.Unmarshal(data, v)
}

func writeJSON(path string, v any) error {
	data, err := json.MarshalIndent(v, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}
