#pragma once

// What the page calls, through bridge.js, on the window's thread. Places are in pixels, and keys and modifiers in
// GLFW's codes. Some come with a text, which page_text() gives. The build exports every function that is declared here.
extern "C" {

// `ratio` is the pixels of the screen to one of CSS.
void page_start(double width, double height, double ratio, bool is_mac);
void page_resize(double width, double height, double ratio);
// Returns the seconds until the next step, or -1 if only an event brings one.
double page_step();

void page_move(double x, double y);
void page_leave();
void page_button(int button, bool down, int mods);
void page_wheel(double x, double y, int mods);
// A finger has begun to move in this direction from the pointer's place, or is lifted.
void page_begin_swipe(double x, double y);
void page_end_swipe();
void page_key(int key, int letter, int action, int mods);
void page_type();
void page_paste();

// The text has the paths, each followed by a zero byte. `x` is negative unless they were dropped.
void page_open(double x);
void page_answer_paths();
void page_complain();

// In the second instance that does an isolated job.
void serve_job();
}
