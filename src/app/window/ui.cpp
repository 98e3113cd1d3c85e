// Debian ships ImGui's GLFW and OpenGL back ends only as documentation, which slim systems strip, and drawing
// has to go through tg_draw anyway. So input comes in here, and triangles go out to painter.c.
#include "app/window/ui.h"

#include <GLFW/glfw3.h>
#include <imgui.h>

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <deque>
#include <vector>

namespace {

struct Event {
  enum Kind { POINTER, BUTTON, WHEEL, KEY, CHARACTER } kind;
  ui_point at;
  int code, modifiers;
  bool down;
};

// ImGui's own context is global too.
struct {
  GLFWwindow *window;
  std::deque<Event> events;
  ImFont *fonts[UI_FONTS];
  float sizes[UI_FONTS];
  std::vector<uint32_t> vertices;
  std::vector<ui_batch> batches;
  bool menu_open;
} ui;

// The keys that a text box needs.
const struct {
  int glfw, imgui;
} keys[] = {{GLFW_KEY_LEFT, ImGuiKey_LeftArrow},
            {GLFW_KEY_RIGHT, ImGuiKey_RightArrow},
            {GLFW_KEY_HOME, ImGuiKey_Home},
            {GLFW_KEY_END, ImGuiKey_End},
            {GLFW_KEY_DELETE, ImGuiKey_Delete},
            {GLFW_KEY_BACKSPACE, ImGuiKey_Backspace},
            {GLFW_KEY_ENTER, ImGuiKey_Enter},
            {GLFW_KEY_ESCAPE, ImGuiKey_Escape},
            {GLFW_KEY_A, ImGuiKey_A},
            {GLFW_KEY_C, ImGuiKey_C},
            {GLFW_KEY_V, ImGuiKey_V},
            {GLFW_KEY_X, ImGuiKey_X}};

ImVec2 vec(ui_point p) { return {p.x, p.y}; }
ImVec2 corner(ui_box box) { return {box.x, box.y}; }
ImVec2 far_corner(ui_box box) { return {box.x + box.width, box.y + box.height}; }
ImU32 packed(ui_colour c) { return IM_COL32(c >> 24, c >> 16 & 255, c >> 8 & 255, c & 255); }
ImTextureID texture_id(unsigned texture) { return (ImTextureID)(uintptr_t)texture; }
ImDrawList *canvas() { return ImGui::GetWindowDrawList(); }

ui_box last_box() {
  const ImVec2 at = ImGui::GetItemRectMin(), size = ImGui::GetItemRectSize();
  return {at.x, at.y, size.x, size.y};
}

void apply(const Event &event) {
  ImGuiIO &io = ImGui::GetIO();
  const bool control = event.modifiers & (GLFW_MOD_CONTROL | GLFW_MOD_SUPER),
             shift = event.modifiers & GLFW_MOD_SHIFT;
  if (event.kind == Event::CHARACTER) io.AddInputCharacter(event.code);
#if IMGUI_VERSION_NUM >= 18900
  if (event.kind == Event::POINTER) io.AddMousePosEvent(event.at.x, event.at.y);
  if (event.kind == Event::WHEEL) io.AddMouseWheelEvent(0, event.at.y);
  if (event.kind != Event::BUTTON && event.kind != Event::KEY) return;
  io.AddKeyEvent(ImGuiMod_Ctrl, control);
  io.AddKeyEvent(ImGuiMod_Shift, shift);
  if (event.kind == Event::BUTTON) io.AddMouseButtonEvent(event.code, event.down);
  if (event.kind == Event::KEY) io.AddKeyEvent((ImGuiKey)event.code, event.down);
#else
  if (event.kind == Event::POINTER) io.MousePos = vec(event.at);
  if (event.kind == Event::WHEEL) io.MouseWheel += event.at.y;
  if (event.kind != Event::BUTTON && event.kind != Event::KEY) return;
  io.KeyCtrl = control;
  io.KeyShift = shift;
  (event.kind == Event::BUTTON ? io.MouseDown : io.KeysDown)[event.code] = event.down;
#endif
}

void set_style() {
  ImGuiStyle &style = ImGui::GetStyle();
  style.ItemSpacing = {6, 6};
  style.FramePadding = {8, 6};
  style.WindowPadding = {8, 8};
  style.WindowMinSize = {1, 1};
  style.WindowBorderSize = 0;
  style.PopupRounding = style.FrameRounding = style.ScrollbarRounding = 6;
  style.ScrollbarSize = 10;
  const struct {
    int which;
    ui_colour colour;
  } colours[] = {{ImGuiCol_Text, 0xe6e9efff},   {ImGuiCol_PopupBg, 0x1c2029ff},
                 {ImGuiCol_Border, 0x394050ff}, {ImGuiCol_FrameBg, 0x12151bff},
                 {ImGuiCol_ScrollbarBg, 0},     {ImGuiCol_ScrollbarGrab, 0x394050ff}};
  for (const auto &entry : colours)
    style.Colors[entry.which] = ImGui::ColorConvertU32ToFloat4(packed(entry.colour));
}

ImVec2 measure(ui_font font, const char *text, float wrap) {
  return ui.fonts[font]->CalcTextSizeA(ui.sizes[font], FLT_MAX, wrap, text);
}

void add_vertex(const ImDrawVert &vertex) {
  uint32_t words[4] = {0, 0, 0, vertex.col};
  std::memcpy(words, &vertex.pos, 2 * sizeof(float));
  words[2] = (uint32_t)std::lround(vertex.uv.x * 65535) | (uint32_t)std::lround(vertex.uv.y * 65535) << 16;
  ui.vertices.insert(ui.vertices.end(), words, words + 4);
}

} // namespace

bool ui_open(GLFWwindow *window) {
  if (!IMGUI_CHECKVERSION() || !ImGui::CreateContext()) return false;
  ui.window = window;
  ImGuiIO &io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
  io.GetClipboardTextFn = [](void *) { return glfwGetClipboardString(ui.window); };
  io.SetClipboardTextFn = [](void *, const char *text) { glfwSetClipboardString(ui.window, text); };
#if IMGUI_VERSION_NUM < 18900
  for (const auto &key : keys) io.KeyMap[key.imgui] = key.imgui % IM_ARRAYSIZE(io.KeysDown);
#endif
  set_style();
  return true;
}

void ui_close(void) {
  if (ImGui::GetCurrentContext()) ImGui::DestroyContext();
}

ui_atlas ui_load_fonts(const char *const paths[UI_FONTS], const float sizes[UI_FONTS], float pixels_a_point) {
  // Latin, Greek, punctuation, indices and operators, for titles and help.
  static const ImWchar ranges[] = {0x20,   0x17f,  0x391,  0x3c9,  0x2010, 0x2026,
                                   0x2070, 0x2089, 0x2202, 0x2265, 0};
  ImGuiIO &io = ImGui::GetIO();
  io.Fonts->Clear();
  io.FontGlobalScale = 1 / pixels_a_point;
  for (int i = 0; i < UI_FONTS; i++) {
    ImFontConfig config;
    config.OversampleH = 2;
    ui.sizes[i] = sizes[i];
    ui.fonts[i] = paths[i]
                      ? io.Fonts->AddFontFromFileTTF(paths[i], sizes[i] * pixels_a_point, &config, ranges)
                      : nullptr;
    if (ui.fonts[i]) continue;
    ui.sizes[i] = i == UI_TITLE ? 26 : 13; // it is a bitmap, sharp only at multiples of its size
    config.OversampleH = 1;
    config.SizePixels = ui.sizes[i] * pixels_a_point;
    ui.fonts[i] = io.Fonts->AddFontDefault(&config);
  }
  unsigned char *rgba;
  ui_atlas atlas;
  io.Fonts->GetTexDataAsRGBA32(&rgba, &atlas.width, &atlas.height);
  atlas.rgba = rgba;
  return atlas;
}

void ui_set_atlas_texture(unsigned texture) { ImGui::GetIO().Fonts->SetTexID(texture_id(texture)); }

void ui_feed_pointer(ui_point at) {
  if (!ui.events.empty() && ui.events.back().kind == Event::POINTER) ui.events.pop_back();
  ui.events.push_back({Event::POINTER, at, 0, 0, false});
}

void ui_feed_button(int button, bool down, int modifiers) {
  if (button < 3) ui.events.push_back({Event::BUTTON, {}, button, modifiers, down});
}

void ui_feed_wheel(float turns) { ui.events.push_back({Event::WHEEL, {0, turns}, 0, 0, false}); }
void ui_feed_character(unsigned codepoint) {
  ui.events.push_back({Event::CHARACTER, {}, (int)codepoint, 0, false});
}

void ui_feed_key(int key, bool down, int modifiers) {
  for (const auto &known : keys)
    if (known.glfw == key) ui.events.push_back({Event::KEY, {}, known.imgui, modifiers, down});
}

bool ui_has_input_queued(void) { return !ui.events.empty(); }
bool ui_menu_is_open(void) { return ui.menu_open; }

void ui_begin_frame(ui_point size, float seconds) {
  ImGuiIO &io = ImGui::GetIO();
  io.DisplaySize = vec(size);
  io.DeltaTime = std::max(seconds, 1e-4f);
  // ImGui looks at buttons and keys once a frame, so each change needs a frame to itself.
  for (bool first = true; !ui.events.empty(); first = false) {
    const Event event = ui.events.front();
    const bool change = event.kind == Event::BUTTON || event.kind == Event::KEY;
    if (change && !first) break;
    apply(event);
    ui.events.pop_front();
    if (change) break;
  }
  ui.menu_open = false;
  ImGui::NewFrame();
}

ui_mesh ui_end_frame(void) {
  ImGui::Render();
  ui.vertices.clear();
  ui.batches.clear();
  const ImDrawData *data = ImGui::GetDrawData();
  for (int i = 0; i < data->CmdListsCount; i++) {
    const ImDrawList *list = data->CmdLists[i];
    for (const ImDrawCmd &command : list->CmdBuffer) {
      const ImVec4 clip = command.ClipRect;
      ui.batches.push_back({{clip.x, clip.y, clip.z - clip.x, clip.w - clip.y},
                            (unsigned)(uintptr_t)command.GetTexID(),
                            (int)ui.vertices.size() / 4,
                            (int)command.ElemCount});
      for (unsigned j = 0; j < command.ElemCount; j++)
        add_vertex(list->VtxBuffer[(int)(command.VtxOffset + list->IdxBuffer[(int)(command.IdxOffset + j)])]);
    }
  }
  const size_t rows = ui.vertices.size() / 4 / UI_MESH_ROW + 1;
  ui.vertices.resize(4 * rows * UI_MESH_ROW);
  return {ui.vertices.data(), ui.batches.data(), (int)rows, (int)ui.batches.size()};
}

void ui_begin_pane(const char *name, ui_box box, ui_colour background, float padding, bool inert) {
  ImGui::SetNextWindowPos(corner(box));
  ImGui::SetNextWindowSize({box.width, box.height});
  ImGui::PushStyleColor(ImGuiCol_WindowBg, packed(background));
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, ImVec2(padding, padding));
  ImGui::Begin(name, nullptr,
               ImGuiWindowFlags_NoTitleBar | ImGuiWindowFlags_NoResize | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoNav |
                   (inert ? ImGuiWindowFlags_NoInputs | ImGuiWindowFlags_NoScrollbar |
                                ImGuiWindowFlags_NoBringToFrontOnFocus
                          : 0));
  ImGui::PopStyleVar();
  ImGui::PopStyleColor();
}

void ui_end_pane(void) { ImGui::End(); }
void ui_begin_scope(const char *name) { ImGui::PushID(name); }
void ui_end_scope(void) { ImGui::PopID(); }
float ui_room(void) { return std::max(ImGui::GetContentRegionAvail().x, 1.0f); }
void ui_same_line(void) { ImGui::SameLine(); }

void ui_flow(float width) {
  const float right = ImGui::GetCursorScreenPos().x + ui_room();
  if (ImGui::GetItemRectMax().x + ImGui::GetStyle().ItemSpacing.x + width <= right + 0.5f) ImGui::SameLine();
}

ui_box ui_space(float width, float height) {
  ImGui::Dummy({width, height});
  return last_box();
}

ui_item ui_area(const char *name, float width, float height, const char *tip) {
  ui_item item = {};
  const bool pressed = ImGui::InvisibleButton(name, {std::max(width, 1.0f), std::max(height, 1.0f)});
  const ImGuiIO &io = ImGui::GetIO();
  item.box = last_box();
  item.pointer = {io.MousePos.x, io.MousePos.y};
  item.hovered = ImGui::IsItemHovered();
  item.clicked = pressed;
  item.held = ImGui::IsItemActive() && !io.KeyCtrl;
  item.released = ImGui::IsItemDeactivated() && !io.KeyCtrl;
  item.alternate =
      (pressed && io.KeyCtrl) || (item.hovered && ImGui::IsMouseReleased(ImGuiMouseButton_Right));
  if (item.hovered && !item.held && tip && *tip) {
    const ImVec2 size = measure(UI_SMALL, tip, 260);
    ImGui::BeginTooltip();
    ui_text(ui_space(size.x + 1, size.y), UI_SMALL, 0xc8cedaff, tip, 260);
    ImGui::EndTooltip();
  }
  return item;
}

bool ui_begin_menu(const char *name, bool open, ui_box anchor) {
  if (open) ImGui::OpenPopup(name);
  if (!ImGui::IsPopupOpen(name)) return false;
  const float below = ImGui::GetIO().DisplaySize.y - anchor.y - anchor.height - 12;
  const bool upward = below < 240 && anchor.y > below;
  ImGui::SetNextWindowPos({anchor.x, upward ? anchor.y - 4 : anchor.y + anchor.height + 4}, 0,
                          {0, upward ? 1.0f : 0});
  ImGui::SetNextWindowSizeConstraints({anchor.width, 0}, {anchor.width, upward ? anchor.y - 12 : below});
  if (!ImGui::BeginPopup(name, ImGuiWindowFlags_NoMove | ImGuiWindowFlags_NoNav)) return false;
  ui.menu_open = true;
  return true;
}

void ui_end_menu(bool close) {
  if (close || ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  ImGui::EndPopup();
}

bool ui_edit_text(char *text, size_t size) {
  if (!ImGui::IsAnyItemActive()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(ui_room());
  return ImGui::InputText("##text", text, size,
                          ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
}

void ui_fill(ui_box box, ui_colour colour, float rounding) {
  canvas()->AddRectFilled(corner(box), far_corner(box), packed(colour), rounding);
}

void ui_outline(ui_box box, ui_colour colour, float rounding, float thickness) {
  canvas()->AddRect(corner(box), far_corner(box), packed(colour), rounding, 0, thickness);
}

void ui_gradient(ui_box box, ui_colour left, ui_colour right) {
  canvas()->AddRectFilledMultiColor(corner(box), far_corner(box), packed(left), packed(right), packed(right),
                                    packed(left));
}

void ui_triangle(ui_point a, ui_point b, ui_point c, ui_colour colour) {
  canvas()->AddTriangleFilled(vec(a), vec(b), vec(c), packed(colour));
}

void ui_lines(const ui_point *points, int count, ui_colour colour, float thickness) {
  for (int i = 0; i < count; i++) canvas()->PathLineTo(vec(points[i]));
  canvas()->PathStroke(packed(colour), 0, thickness);
}

void ui_picture(ui_box box, unsigned texture, ui_box crop, float rounding) {
  canvas()->AddImageRounded(texture_id(texture), corner(box), far_corner(box), corner(crop), far_corner(crop),
                            IM_COL32_WHITE, rounding);
}

ui_point ui_measure(ui_font font, const char *text, float wrap) {
  const ImVec2 size = measure(font, text, wrap);
  return {std::ceil(size.x), size.y};
}

void ui_text(ui_box box, ui_font font, ui_colour colour, const char *text, float wrap) {
  const ImVec4 clip(box.x - 1, box.y - 2, box.x + box.width + 1, box.y + box.height + 2);
  canvas()->AddText(ui.fonts[font], ui.sizes[font], corner(box), packed(colour), text, nullptr, wrap, &clip);
}
