// The window of `quaver app`. It is a program of its own, so that quaver needs no GTK.
//
// It reads lines: JSON objects for web/launch.js to show, and then the studio's URL. It writes "open" once it has a
// display, and "retry" when the user asks for that. It ends with its input, or when it is closed.

#include <gio/gunixinputstream.h>
#include <unistd.h>
#include <webkit2/webkit2.h>

#include <cstdio>
#include <string>

#include "web/files.h"

namespace {

struct Window {
  GtkWindow* frame = nullptr;
  WebKitWebView* view = nullptr;
  bool launch_page_ready = false;
  std::string launch_state;
  std::string studio_url;  // up to its fragment
};

constexpr const char* launch_url = "quaver://app/launch.html";

void tell(const char* line) {
  std::puts(line);
  std::fflush(stdout);
}

GInputStream* stream_of(const quaver::WebFile& file) {
  return g_memory_input_stream_new_from_data(file.bytes.data(), std::ssize(file.bytes), nullptr);
}

void serve_file(WebKitURISchemeRequest* request, void* /*data*/) {
  g_autofree char* name = g_path_get_basename(webkit_uri_scheme_request_get_path(request));
  const quaver::WebFile file = quaver::web_file(name);
  g_autoptr(GInputStream) stream = stream_of(file);
  webkit_uri_scheme_request_finish(request, stream, std::ssize(file.bytes), file.content_type);
}

void show_launch_state(Window* window) {
  if (!window->launch_page_ready || window->launch_state.empty()) return;
  GVariant* arguments = g_variant_new_parsed("{'state': <%s>}", window->launch_state.c_str());
  webkit_web_view_call_async_javascript_function(window->view, "showLaunch(JSON.parse(state))", -1, arguments, nullptr,
                                                 nullptr, nullptr, nullptr, nullptr);
}

void on_line(GObject* source, GAsyncResult* result, void* data) {
  auto* window = static_cast<Window*>(data);
  GDataInputStream* input = G_DATA_INPUT_STREAM(source);
  g_autofree char* text = g_data_input_stream_read_line_finish_utf8(input, result, nullptr, nullptr);
  if (text == nullptr) _exit(0);  // a dialog's own loop would outlast gtk_main_quit
  if (const std::string line = text; line.starts_with('{')) {
    window->launch_state = line;
    show_launch_state(window);
  } else {
    window->studio_url = line.substr(0, line.find('#'));
    webkit_web_view_load_uri(window->view, text);
  }
  g_data_input_stream_read_line_async(input, G_PRIORITY_DEFAULT, nullptr, on_line, window);
}

// No other page is ever shown, not even a dropped link: it would be given the microphone.
gboolean on_policy(WebKitWebView* /*view*/, WebKitPolicyDecision* decision, WebKitPolicyDecisionType type,
                   Window* window) {
  if (type == WEBKIT_POLICY_DECISION_TYPE_RESPONSE) return FALSE;
  WebKitNavigationAction* action =
      webkit_navigation_policy_decision_get_navigation_action(WEBKIT_NAVIGATION_POLICY_DECISION(decision));
  const std::string url = webkit_uri_request_get_uri(webkit_navigation_action_get_request(action));
  const std::string& studio = window->studio_url;
  if (studio.empty() ? url == launch_url : url.starts_with(studio) || url.starts_with("blob:" + studio)) return FALSE;
  webkit_policy_decision_ignore(decision);
  return TRUE;
}

gboolean on_permission(WebKitWebView* /*view*/, WebKitPermissionRequest* request, void* /*data*/) {
  if (!WEBKIT_IS_USER_MEDIA_PERMISSION_REQUEST(request)) return FALSE;
  webkit_permission_request_allow(request);
  return TRUE;
}

// A browser's Back and Reload have no place here, but the menus for text do.
gboolean on_context_menu(WebKitWebView* /*view*/, WebKitContextMenu* /*menu*/, GdkEvent* /*event*/,
                         WebKitHitTestResult* hit, void* /*data*/) {
  return !webkit_hit_test_result_context_is_editable(hit) && !webkit_hit_test_result_context_is_selection(hit);
}

gboolean on_destination(WebKitDownload* download, const char* name, Window* window) {
  g_autoptr(GtkFileChooserNative) dialog =
      gtk_file_chooser_native_new("Save the speech", window->frame, GTK_FILE_CHOOSER_ACTION_SAVE, nullptr, nullptr);
  GtkFileChooser* chooser = GTK_FILE_CHOOSER(dialog);
  const char* folder = g_get_user_special_dir(G_USER_DIRECTORY_DOWNLOAD);
  gtk_file_chooser_set_current_folder(chooser, folder != nullptr ? folder : g_get_home_dir());
  gtk_file_chooser_set_current_name(chooser, name);
  gtk_file_chooser_set_do_overwrite_confirmation(chooser, TRUE);
  if (gtk_native_dialog_run(GTK_NATIVE_DIALOG(dialog)) == GTK_RESPONSE_ACCEPT) {
    g_autofree char* path = gtk_file_chooser_get_filename(chooser);
    webkit_download_set_allow_overwrite(download, TRUE);
    webkit_download_set_destination(download, path);
  } else {
    webkit_download_cancel(download);
  }
  return TRUE;
}

void on_download_failed(WebKitDownload* /*download*/, GError* error, Window* window) {
  if (g_error_matches(error, WEBKIT_DOWNLOAD_ERROR, WEBKIT_DOWNLOAD_ERROR_CANCELLED_BY_USER)) return;
  GtkWidget* dialog = gtk_message_dialog_new(window->frame, GTK_DIALOG_MODAL, GTK_MESSAGE_ERROR, GTK_BUTTONS_CLOSE,
                                             "The speech was not saved: %s", error->message);
  g_signal_connect(dialog, "response", G_CALLBACK(gtk_widget_destroy), nullptr);
  gtk_widget_show(dialog);
}

void on_download(WebKitWebContext* /*context*/, WebKitDownload* download, Window* window) {
  g_signal_connect(download, "decide-destination", G_CALLBACK(on_destination), window);
  g_signal_connect(download, "failed", G_CALLBACK(on_download_failed), window);
}

gboolean on_key(GtkWindow* frame, GdkEventKey* event, void* /*data*/) {
  if ((event->state & GDK_CONTROL_MASK) == 0 || event->keyval != GDK_KEY_q) return FALSE;
  gtk_window_close(frame);
  return TRUE;
}

void on_ready(Window* window) {
  window->launch_page_ready = true;
  show_launch_state(window);
}

void on_retry() { tell("retry"); }

WebKitWebView* make_view(Window* window) {
  g_autofree char* folder = g_build_filename(g_get_user_data_dir(), "quaver", "app", nullptr);
  g_mkdir_with_parents(folder, 0700);
  WebKitWebsiteDataManager* storage =
      webkit_website_data_manager_new("base-data-directory", folder, "base-cache-directory", folder, nullptr);
  // A proxy of the user's would be sent the key.
  webkit_website_data_manager_set_network_proxy_settings(storage, WEBKIT_NETWORK_PROXY_MODE_NO_PROXY, nullptr);
  WebKitWebContext* context = webkit_web_context_new_with_website_data_manager(storage);
  webkit_web_context_set_cache_model(context, WEBKIT_CACHE_MODEL_DOCUMENT_VIEWER);
  webkit_web_context_register_uri_scheme(context, "quaver", serve_file, nullptr, nullptr);
  g_signal_connect(context, "download-started", G_CALLBACK(on_download), window);

  WebKitWebView* view = WEBKIT_WEB_VIEW(webkit_web_view_new_with_context(context));
  webkit_settings_set_enable_media_stream(webkit_web_view_get_settings(view), TRUE);
  WebKitUserContentManager* messages = webkit_web_view_get_user_content_manager(view);
  webkit_user_content_manager_register_script_message_handler(messages, "retry");
  g_signal_connect(messages, "script-message-received::retry", on_retry, nullptr);
  webkit_user_content_manager_register_script_message_handler(messages, "ready");
  g_signal_connect_swapped(messages, "script-message-received::ready", G_CALLBACK(on_ready), window);
  g_signal_connect(view, "decide-policy", G_CALLBACK(on_policy), window);
  g_signal_connect(view, "permission-request", G_CALLBACK(on_permission), nullptr);
  g_signal_connect(view, "context-menu", G_CALLBACK(on_context_menu), nullptr);
  return view;
}

}  // namespace

int main() {
  g_set_prgname("quaver");  // by which a desktop finds quaver.desktop
  if (!gtk_init_check(nullptr, nullptr)) return 1;
  g_autoptr(GInputStream) icon = stream_of(quaver::web_file("icon.svg"));
  if (GdkPixbuf* image = gdk_pixbuf_new_from_stream(icon, nullptr, nullptr)) gtk_window_set_default_icon(image);

  Window window{.frame = GTK_WINDOW(gtk_window_new(GTK_WINDOW_TOPLEVEL))};
  window.view = make_view(&window);
  gtk_window_set_default_size(window.frame, 1180, 820);
  gtk_window_set_title(window.frame, "Quaver");
  g_object_bind_property(window.view, "title", window.frame, "title", G_BINDING_DEFAULT);
  gtk_container_add(GTK_CONTAINER(window.frame), GTK_WIDGET(window.view));
  g_signal_connect(window.frame, "key-press-event", G_CALLBACK(on_key), nullptr);
  g_signal_connect(window.frame, "destroy", gtk_main_quit, nullptr);
  webkit_web_view_load_uri(window.view, launch_url);
  gtk_widget_show_all(GTK_WIDGET(window.frame));
  gtk_widget_grab_focus(GTK_WIDGET(window.view));
  tell("open");

  GDataInputStream* input = g_data_input_stream_new(g_unix_input_stream_new(STDIN_FILENO, FALSE));
  g_data_input_stream_read_line_async(input, G_PRIORITY_DEFAULT, nullptr, on_line, &window);
  gtk_main();
}
