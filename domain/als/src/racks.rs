//! One view of devices and chains over the two layouts that Live has for them.
//!
//! In a set a rack contains its chains. In a preset each device is wrapped, and a rack's chains
//! lie beside it in the wrapper.

use crate::catalogue;
use crate::xml::Node;

/// Where a rack in a set keeps its chains.
pub const CHAIN_LISTS: [&str; 2] = ["Branches", "ReturnBranches"];

#[derive(Clone, Copy)]
pub struct DeviceNode<'a> {
    /// The element whose tag is the device's class.
    pub node: Node<'a>,
    /// The preset's wrapper, or in a set the device itself.
    pub outer: Node<'a>,
}

#[derive(Clone, Copy)]
pub struct ChainNode<'a> {
    pub node: Node<'a>,
    pub is_return: bool,
}

impl<'a> DeviceNode<'a> {
    pub fn new(outer: Node<'a>) -> DeviceNode<'a> {
        let wrapped = outer.name().ends_with("DevicePreset").then(|| outer.at("Device/*"));
        DeviceNode { node: wrapped.flatten().unwrap_or(outer), outer }
    }

    /// As opposed to a groove or anything else that Live saves under the same root.
    pub fn is_device(&self) -> bool {
        catalogue::find(self.class()).is_some()
            || self.node.children().any(|child| child.is("On") || child.is("IsOn"))
    }

    pub fn class(self) -> &'a str {
        self.node.name()
    }

    /// A rack's chains, then its return chains.
    pub fn chains(self) -> impl Iterator<Item = ChainNode<'a>> {
        self.outer.children().filter(|list| holds_chains(*list)).flat_map(|list| {
            let is_return = holds_returns(list);
            list.children().map(move |node| ChainNode { node, is_return })
        })
    }

    /// Every element of this device that does not belong to a device inside it.
    pub fn own_elements(self) -> impl Iterator<Item = Node<'a>> {
        self.node.descendants(|node| !holds_chains(node))
    }
}

impl<'a> ChainNode<'a> {
    pub fn devices(self) -> impl Iterator<Item = DeviceNode<'a>> {
        let places = ["DevicePresets", "DeviceChain/*/Devices", "DeviceChain/Devices"];
        let list = places.iter().find_map(|path| self.node.at(path));
        list.into_iter().flat_map(Node::children).map(DeviceNode::new)
    }

    pub fn mixer(self) -> Option<Node<'a>> {
        self.node.child("MixerDevice").or_else(|| self.node.at("MixerPreset/*/Device/*"))
    }

    /// The note of a Drum Rack's pad, which Live saves upside down. 128 stands for all notes.
    pub fn note(self) -> Option<i64> {
        128_i64.checked_sub(self.zone()?.integer_at("ReceivingNote")?)
    }

    pub fn choke_group(self) -> Option<i64> {
        self.zone()?.integer_at("ChokeGroup").filter(|group| (0..=16).contains(group))
    }

    fn zone(self) -> Option<Node<'a>> {
        self.node.child("BranchInfo").or_else(|| self.node.child("ZoneSettings"))
    }
}

pub fn holds_chains(node: Node) -> bool {
    node.is("Branches") || node.is("BranchPresets") || holds_returns(node)
}

fn holds_returns(node: Node) -> bool {
    node.is("ReturnBranches") || node.is("ReturnBranchPresets")
}

/// The name that a track or chain was saved with. Live 8 has only the typed one.
pub fn stored_name(node: Node) -> String {
    let places = ["Name/EffectiveName", "Name/UserName", "Name", "UserName"];
    places.iter().find_map(|path| node.text_at(path)).unwrap_or_default().into_owned()
}
