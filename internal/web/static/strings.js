/** @type {Record<string, string>} */
const chinese = {
  '1 comment': '1 条评论',
  '{} comments': '{} 条评论',
  '1 new comment': '1 条新评论',
  '{} new comments': '{} 条新评论',
  '1 more reply': '还有 1 条回复',
  '{} more replies': '还有 {} 条回复',
  'More replies': '更多回复',
  'More comments': '更多评论',
  'Newest': '最新',
  'Oldest': '最早',
  'Top': '最赞',
  '#{}': '{} 楼',
  'to #{}': '回复 {} 楼',
  'guest': '访客',
  'pinned': '置顶',
  'edited': '已编辑',
  'waiting for review': '等待审核',
  'image': '图片',
  'Like': '赞',
  'Reply': '回复',
  'Edit': '编辑',
  'Delete': '删除',
  'Report': '举报',
  'Comment': '发表',
  'Preview': '预览',
  'Save': '保存',
  'Cancel': '取消',
  'Copied': '已复制',
  'Sign in': '登录',
  'Sign out': '退出',
  'Sign in to comment': '登录后评论',
  'Try again': '重试',
  'Your name': '你的名字',
  'Your text': '正文',
  'Write here. Markdown works.': '写点什么，支持 Markdown。',
  'Delete this comment? Its replies stay.': '删除这条评论？它的回复会保留。',
  'Tell the moderators what is wrong': '告诉版主哪里有问题',
  'Thank you. The moderators will look at it.': '谢谢，版主会处理。',
  'No comments yet. The first floor is free.': '还没有评论，来坐沙发吧。',
  'Comments are closed.': '评论已关闭。',
  'This comment is not available.': '这条评论已不可见。',
  'The server did not answer. Your text is kept; try again.': '服务器没有响应。内容已保留，请重试。',
  'The comments could not be loaded.': '评论加载失败。',
  'This works only on an https:// address.': '此功能只能在 https:// 地址上使用。',
  'These words are not allowed here: {}': '这里不允许使用这些词：{}',
  'blocked_words': '内容含有本站不允许的词。',
  'blocked_by_rule': '链接、标点或重复内容过多。',
  'duplicate_comment': '你已经在这里发过同样的内容。',
  'rate_limited': '操作太频繁，请稍后再试。',
  'name_taken': '这个名字已被使用。',
  'banned': '你已被禁言。',
  'post_locked': '评论已关闭。',
  'parent_unavailable': '你回复的评论已不可见。',
  'blank_text': '内容不能为空。',
  'text_too_long': '内容太长。',
  'account_required': '请先登录。',
  'invalid_token': '登录已失效，请重新登录。',
  'token_expired': '登录已过期，请刷新页面。',
};

export const locale = { tag: document.documentElement.lang || navigator.language };

/** @param {string} key @returns {string | undefined} */
export const translated = (key) => (/^zh/i.test(locale.tag) ? chinese[key] : undefined);

/** @param {string} english @param {string | number} [value] takes the place of {} */
export const t = (english, value = '') => (translated(english) ?? english).replace('{}', () => String(value));

/** @param {number} n @param {string} one @param {string} many */
export const counted = (n, one, many) => t(n === 1 ? one : many, n);
