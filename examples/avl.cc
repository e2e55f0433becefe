// An AVL tree, filled with sorted keys and then with random ones.
//
// Lesson: exact counts check an algorithm where times cannot. Sorted keys cause a rotation for
// nearly every insertion, yet they are the quicker half, because their path stays in the cache.
// Recursion needs no cycles either: insert's total counts each sample once, however deep it was.
#include <cstdio>

struct Node {
    unsigned key;
    int height = 1;
    Node *left = nullptr;
    Node *right = nullptr;
};

class Tree
{
  public:
    Tree() = default;
    Tree(const Tree &) = delete;
    Tree &operator=(const Tree &) = delete;

    ~Tree()
    {
        destroy(root);
    }

    void add(unsigned key)
    {
        root = insert(root, key);
    }

    int height() const
    {
        return height_of(root);
    }

  private:
    using Side = Node *Node::*;

    __attribute__((always_inline)) static int height_of(const Node *node)
    {
        return node != nullptr ? node->height : 0;
    }

    static void measure(Node *node)
    {
        const int left = height_of(node->left);
        const int right = height_of(node->right);
        node->height = 1 + (left > right ? left : right);
    }

    // Lifts the child on the side `up` into its parent's place.
    static Node *rotate(Node *node, Side up, Side down)
    {
        Node *child = node->*up;
        // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the taller side has a child
        node->*up = child->*down;
        child->*down = node;
        measure(node);
        measure(child);
        return child;
    }

    static Node *rebalance(Node *node, Side grown, Side other)
    {
        measure(node);
        Node *&child = node->*grown;
        if (height_of(child) - height_of(node->*other) < 2)
            return node;
        if (height_of(child->*other) > height_of(child->*grown))
            child = rotate(child, other, grown);
        return rotate(node, grown, other);
    }

    static Node *insert(Node *node, unsigned key)
    {
        if (node == nullptr)
            return new Node{key};
        const Side side = key < node->key ? &Node::left : &Node::right;
        const Side other = key < node->key ? &Node::right : &Node::left;
        node->*side = insert(node->*side, key);
        return rebalance(node, side, other);
    }

    static void destroy(Node *node)
    {
        if (node == nullptr)
            return;
        destroy(node->left);
        destroy(node->right);
        delete node;
    }

    Node *root = nullptr;
};

constexpr unsigned keys = 400000;

static int fill_randomly()
{
    Tree tree;
    for (unsigned i = 0, key = 1; i < keys; i++, key = key * 1664525U + 1013904223U)
        tree.add(key);
    return tree.height();
}

static int fill_in_order()
{
    Tree tree;
    for (unsigned key = 0; key < keys; key++)
        tree.add(key);
    return tree.height();
}

int main()
{
    const int sorted = fill_in_order();
    std::printf("heights %d and %d\n", sorted, fill_randomly());
}
