#include "core/support/os/system_dialog.h"

#include "core/support/error.h"
#include "core/support/os/file.h"
#include "core/support/os/windows/api.h"
// After <windows.h>.
#include <shobjidl.h>
#include <wrl/client.h>

namespace shapescope {
namespace {

using Microsoft::WRL::ComPtr;

void check_dialog(HRESULT result) {
  if (FAILED(result)) fail("the file dialog failed with error {:#x}", static_cast<uint32_t>(result));
}

std::string path_of_item(IShellItem& item) {
  wchar_t* name = nullptr;
  check_dialog(item.GetDisplayName(SIGDN_FILESYSPATH, &name));
  std::string path = from_utf16(name);
  CoTaskMemFree(name);
  return path;
}

// False if it is cancelled.
bool show_dialog(IFileDialog& dialog, const std::string& title, FILEOPENDIALOGOPTIONS more) {
  FILEOPENDIALOGOPTIONS options = 0;
  dialog.GetOptions(&options);
  dialog.SetOptions(options | more | FOS_FORCEFILESYSTEM | FOS_NOCHANGEDIR);
  dialog.SetTitle(to_utf16(title).c_str());
  const HRESULT result = dialog.Show(GetActiveWindow());
  if (result == HRESULT_FROM_WIN32(ERROR_CANCELLED)) return false;
  check_dialog(result);
  return true;
}

std::vector<std::string> ask_where_to_save(const PathQuestion& question) {
  ComPtr<IFileSaveDialog> dialog;
  check_dialog(CoCreateInstance(CLSID_FileSaveDialog, nullptr, CLSCTX_INPROC_SERVER, IID_PPV_ARGS(&dialog)));
  dialog->SetFileName(to_utf16(question.suggested_name).c_str());
  // It is added to a name that is typed without one, before the dialog asks about replacing a file.
  if (const std::string extension = extension_of(question.suggested_name); !extension.empty())
    dialog->SetDefaultExtension(to_utf16(extension.substr(1)).c_str());
  if (!show_dialog(*dialog.Get(), question.title, FOS_OVERWRITEPROMPT)) return {};
  ComPtr<IShellItem> item;
  check_dialog(dialog->GetResult(&item));
  return {path_of_item(*item.Get())};
}

std::vector<std::string> ask_what_to_open(const PathQuestion& question) {
  ComPtr<IFileOpenDialog> dialog;
  check_dialog(CoCreateInstance(CLSID_FileOpenDialog, nullptr, CLSCTX_INPROC_SERVER, IID_PPV_ARGS(&dialog)));
  FILEOPENDIALOGOPTIONS options = 0;
  if (question.kind == PathQuestion::Kind::kFolder) options = FOS_PICKFOLDERS;
  if (question.kind == PathQuestion::Kind::kFiles) options = FOS_ALLOWMULTISELECT;
  if (!show_dialog(*dialog.Get(), question.title, options)) return {};
  ComPtr<IShellItemArray> items;
  check_dialog(dialog->GetResults(&items));
  DWORD count = 0;
  items->GetCount(&count);
  std::vector<std::string> paths;
  for (DWORD index = 0; index < count; ++index) {
    ComPtr<IShellItem> item;
    check_dialog(items->GetItemAt(index, &item));
    paths.push_back(path_of_item(*item.Get()));
  }
  return paths;
}

}  // namespace

std::vector<std::string> ask_system_for_paths(const PathQuestion& question) {
  CoInitializeEx(nullptr, COINIT_APARTMENTTHREADED | COINIT_DISABLE_OLE1DDE);
  return question.kind == PathQuestion::Kind::kSave ? ask_where_to_save(question) : ask_what_to_open(question);
}

}  // namespace shapescope
