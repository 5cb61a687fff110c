#include <utility>

#include "app/gui/shell/shell.h"
#include "core/support/os/file.h"
#include "core/support/zip_writer.h"

namespace shapescope::gui {

void Shell::choose_paths(const PathQuestion& question,
                         const std::function<void(const std::vector<std::string>&)>& chosen) {
  if (kHasSystemDialog) return ask_for_paths(question, chosen);
  dialog_.emplace(question.title, last_folder_, question.suggested_name,
                  [chosen](const std::string& path) { chosen({path}); });
}

void Shell::save(const SaveFile& request) {
  const auto write = [this, request](const std::vector<std::string>& paths) {
    const std::string& path = paths.front();
    write_in_background(
        path, [make_bytes = request.make_bytes, path] { write_file(path, make_bytes(path)); },
        [this, loss = request.loss, notify = request.saved, path] {
          if (notify) notify(path);
          if (loss && !loss().empty()) host_.send(ShowMessage{loss(), ui::Tone::kWarning});
        });
  };
  // A page cannot write to the file that it was given.
  if (!request.path.empty() && !kInBrowser) return write({request.path});
  const std::string name = request.path.empty() ? request.suggested_name : file_name_of(request.path);
  choose_paths({PathQuestion::Kind::kSave, request.title, name, request.name_chooses_format}, write);
}

void Shell::save(const SaveFolder& request) {
  const PathQuestion question{PathQuestion::Kind::kSave, request.title,
                              request.suggested_name + (kInBrowser ? ".zip" : "")};
  choose_paths(question, [this, make_files = request.make_files](const std::vector<std::string>& paths) {
    const auto write = [make_files, path = paths.front()] {
      kInBrowser ? write_file(path, zip_archive_of(make_files())) : write_folder(path, make_files());
    };
    write_in_background(paths.front(), write, [] {});
  });
}

void Shell::write_in_background(const std::string& path, std::function<void()> write, std::function<void()> written) {
  saving_.enqueue(
      [write = std::move(write), path](const std::stop_token&) {
        write();
        return kInBrowser ? "Downloaded " + file_name_of(path) : "Saved " + path;
      },
      [this, written = std::move(written)](const std::string& message) {
        host_.send(ShowMessage{message, ui::Tone::kGood});
        written();
      },
      [this](const std::string& message) {
        // The window stays, so that the user can save elsewhere.
        quitting_ = false;
        host_.send(ShowMessage{message});
      });
}

}  // namespace shapescope::gui
